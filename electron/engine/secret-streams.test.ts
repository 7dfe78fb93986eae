import * as fc from "fast-check";
import { expect, test } from "vitest";
import { say } from "../../e2e/support/script.ts";
import { FragmentMasker, StreamMasker } from "./secret-streams.ts";
import { Secrets } from "./secrets.ts";
import { textOf, useEngine } from "./testing/harness.ts";

const key = "sk-sk-9Zq4Xw7Vb2Nm8Lk5";
const secrets = new Secrets({ FIRST_API_KEY: key, SECOND_API_KEY: "token-0123456789" });
const chunkSizes = fc.array(fc.integer({ min: 1, max: 9 }), { minLength: 1 });
const t = useEngine();

function splitText(text: string, sizes: number[]) {
  const chunks: string[] = [];
  for (let offset = 0; offset < text.length; offset += chunks.at(-1).length)
    chunks.push(text.slice(offset, offset + sizes[chunks.length % sizes.length]));
  return chunks;
}

test("however a stream is split, at most three characters of a key show, and no other text is lost", () => {
  const words = fc.array(fc.constantFrom(key, "s", "sk-", "sk-sk-9", "token", " text ", "é😀"));
  fc.assert(
    fc.property(words, chunkSizes, (parts, sizes) => {
      const masker = new StreamMasker(secrets);
      const text = `${parts.join("")}.`;
      const output =
        splitText(text, sizes)
          .map((delta) => masker.push(delta))
          .join("") + masker.flush();
      const escaped = text.split(key).map((part) => RegExp.escape(part));
      expect(output).toMatch(new RegExp(`^${escaped.join("[sk-]{0,3}\\[removed\\]")}$`));
    }),
    { numRuns: 500 },
  );
});

test("ordinary text is not delayed, and a stream that ends inside a key does not show it", () => {
  const masker = new StreamMasker(secrets);
  for (const delta of ["Yes", ", the tas", "k", " is up to", " you."]) expect(masker.push(delta)).toBe(delta);
  expect([masker.push(" A token"), masker.flush()]).toEqual([" A tok", "en"]);
  expect([masker.push(key.slice(0, -1)), masker.flush()]).toEqual(["sk-", "[removed]"]);
});

test("a log masks the fragments of a key, with other streams in between", () => {
  fc.assert(
    fc.property(chunkSizes, (sizes) => {
      const masker = new FragmentMasker(secrets);
      const logged = splitText(`It is ${key}!`, sizes).map((delta) => {
        expect(masker.maskFragments("text", "Another thread.")).toBe("Another thread.");
        return masker.maskFragments("text", delta);
      });
      expect(logged.join("")).toMatch(/^It is [sk-]{0,3}(\[removed\])+!$/);
    }),
  );
});

test("a key that the model streams in deltas reaches no client, no row of the database and no log", async () => {
  t.engine.secrets.add(key);
  await t.api.app.updateSettings({ protocolLog: true });
  const { thread } = await t.threadWith(await t.addProject(), ["true"]);
  t.engine.db.run("CREATE TEMP TABLE writes (text)");
  t.engine.db.run(
    "CREATE TEMP TRIGGER tail_added AFTER INSERT ON tails BEGIN INSERT INTO writes VALUES (new.text); END",
  );
  t.engine.db.run(
    "CREATE TEMP TRIGGER item_added AFTER INSERT ON items BEGIN INSERT INTO writes VALUES (new.data); END",
  );
  const batches = await t.api.threads.watch({ thread });
  await batches.next();
  const answer = `The key is ${key}, as requested.`;
  await t.api.threads.send({
    thread,
    prompt: { text: t.model.on("Print it", [say(answer, { chunks: 12, delayMs: 30 })]) },
  });

  let streamed = "";
  for await (const events of batches) {
    for (const event of events) if (event.type === "delta") streamed += event.text;
    if (events.some((event) => event.type === "turn" && event.turn.status === "completed")) break;
  }
  expect(streamed).toMatch(/^The key is [sk-]{0,3}\[removed\], as requested\.$/);
  const stored = t.engine.db.all<{ text: string }>("SELECT text FROM writes").map(({ text }) => text);
  const logged = textOf(t.engine.home.logs, "protocol.log").match(/(?<="text":")[^"]*/g);
  for (const texts of [stored, logged]) {
    expect(texts.join("")).toContain("requested");
    expect(texts.join("")).not.toMatch(/9Zq4|Xw7V|b2Nm|8Lk5/);
  }
});
