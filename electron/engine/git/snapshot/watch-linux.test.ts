import * as fs from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { repository } from "../testing/repo.ts";

vi.mock("node:fs", async (original) => {
  const real = await original<typeof fs>();
  return { ...real, watch: vi.fn(real.watch), statfsSync: vi.fn(real.statfsSync) };
});

const real = await vi.importActual<typeof fs>("node:fs");
const silently = (folder: fs.PathLike) => real.watch(folder, () => {});

// The kernel's limits are shared with the rest of the machine, so these faults are staged.
test.each<[string, () => void]>([
  [
    "out of watches",
    () =>
      vi.mocked(fs.watch).mockImplementation((folder, ...rest) => {
        if (String(folder).endsWith("src")) throw Object.assign(new Error("No more watches"), { code: "ENOSPC" });
        return real.watch(folder, ...rest);
      }),
  ],
  [
    "on a network disk",
    () => {
      vi.mocked(fs.statfsSync).mockReturnValue({ type: 0x6969 } as fs.StatsFs);
      vi.mocked(fs.watch).mockImplementation((folder, ...rest) =>
        String(folder).endsWith("src") ? silently(folder) : real.watch(folder, ...rest),
      );
    },
  ],
  ["silent", () => vi.mocked(fs.watch).mockImplementation(silently)],
])("a full scan takes over when the watcher is %s", async (_fault, stage) => {
  const repo = repository({ "src/a": "1" });
  stage();
  onTestFinished(() => void vi.resetAllMocks());
  await repo.checkpoints.warm();
  repo.write({ "src/a": "2" });
  expect(repo.git("show", `${await repo.capture()}:src/a`)).toBe("2");
});

test("a change is stored ahead of the capture", async () => {
  const repo = repository({ a: "1" });
  await repo.checkpoints.warm();
  repo.write({ a: "2" });
  const id = repo.git("hash-object", "a");
  await expect.poll(() => repo.git("cat-file", "blob", id)).toBe("2");
});
