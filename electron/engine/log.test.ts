import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { sandbox } from "./git/testing/repo.ts";
import { openLog } from "./log.ts";
import { Secrets } from "./secrets.ts";

test("a log stays within two files of about 10 MiB, and keeps the latest", () => {
  const folder = join(sandbox(), "logs");
  const log = openLog(folder, "engine", new Secrets({}));
  for (let index = 0; index < 140; index++) log({ index, text: "x".repeat(300_000) });
  expect(readdirSync(folder)).toEqual(["engine.log", "engine.old.log"]);
  for (const name of readdirSync(folder)) expect(statSync(join(folder, name)).size).toBeLessThan(10.5 * 2 ** 20);
  expect(readFileSync(join(folder, "engine.log"), "utf8").includes('"index":139')).toBe(true);
});
