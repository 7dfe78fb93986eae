import { PassThrough } from "node:stream";
import { setImmediate as tick } from "node:timers/promises";
import * as fc from "fast-check";
import { expect, test, vi } from "vitest";
import { connectRpc, RpcError } from "./json-rpc.ts";

function connect(options = {}) {
  const input = new PassThrough();
  const sent = [];
  const heard = [];
  const output = new PassThrough().on("data", (line) => sent.push(JSON.parse(line)));
  const rpc = connectRpc(input, output, {
    name: "Peer",
    log() {},
    onRequest() {},
    onNotification: (_, params) => heard.push(params),
    onBroken() {},
    ...options,
  });
  return { rpc, input, sent, heard, say: (message) => input.write(`${JSON.stringify(message)}\n`) };
}

test("answers reach their requests in any order, errors with their code", async () => {
  const { rpc, sent, say } = connect();
  const [first, second] = [rpc.request("a", { n: 1 }), rpc.request("b", {})];
  await tick();
  expect(sent[0]).toEqual({ id: 1, method: "a", params: { n: 1 } });
  say({ id: 2, error: { code: -32004, message: "No such session" } });
  say({ id: 1, result: null });
  await expect(second).rejects.toEqual(new RpcError(-32004, "No such session"));
  expect(await first).toBeNull();
});

test("every request of the other side's is answered, known or not", async () => {
  const handlers = { known: async () => ({ ok: true }), broken: () => Promise.reject(new Error("Oops")) };
  const { sent, say } = connect({ onRequest: (method) => handlers[method]?.() });
  for (const [id, method] of ["known", "unknown", "broken"].entries()) say({ id, method });
  await expect
    .poll(() => sent.toSorted((a, b) => a.id - b.id))
    .toEqual([
      { id: 0, result: { ok: true } },
      { id: 1, error: { code: -32601, message: "Method not found" } },
      { id: 2, error: { code: -32603, message: "Oops" } },
    ]);
});

test("a request ends at its deadline, and its late answer harms nothing", async () => {
  const { rpc, say } = connect();
  await expect(rpc.request("slow", {}, 10)).rejects.toThrow("Peer did not answer slow within 0.01 s.");
  const next = rpc.request("next", {}, Infinity);
  say({ id: 1, result: "late" });
  say({ id: 2, result: "next" });
  expect(await next).toBe("next");
});

test("closing fails open and later requests", async () => {
  const { rpc } = connect();
  const open = rpc.request("a", {});
  rpc.close(new Error("Gone"));
  await expect(open).rejects.toThrow("Gone");
  await expect(rpc.request("b", {})).rejects.toThrow("Gone");
});

test("garbage and a handler that throws leave later messages readable", async () => {
  const heard = [];
  const { input, say } = connect({ onNotification: (_, params) => heard.push(params.text) });
  input.write(Buffer.concat([Buffer.from('Welcome!\n\n{"cut\nnull\n[1]\n{"method":7}\n'), Buffer.from([255, 0, 10])]));
  say({ method: "without params" });
  input.write('{"method":"m","params":{"text":"fine"}}\r\n');
  await expect.poll(() => heard).toEqual(["fine"]);
});

test("any text arrives intact however the bytes are cut", async () => {
  const text = fc.string({ unit: fc.constantFrom("a", "\n", "\u2028", "\u2029", "é", "語", "🧶") });
  const property = fc.asyncProperty(fc.array(text), fc.integer({ min: 1, max: 60 }), async (texts, size) => {
    const { input, heard } = connect();
    const bytes = Buffer.from(texts.map((params) => `${JSON.stringify({ method: "m", params })}\n`).join(""));
    for (let at = 0; at < bytes.length; at += size) input.write(bytes.subarray(at, at + size));
    await tick();
    expect(heard).toEqual(texts);
  });
  await fc.assert(property, { seed: 1 });
});

test("a 50 MB line is read, and one past the limit breaks the connection", async () => {
  const onBroken = vi.fn();
  const { rpc, input, heard } = connect({ onBroken, maxLineBytes: 64 * 2 ** 20 });
  const chunk = Buffer.alloc(2 ** 16, "x");
  const pour = (mebibytes) => Array.from({ length: mebibytes * 16 }, () => input.write(chunk));
  input.write('{"method":"m","params":"');
  pour(50);
  input.write('"}\n');
  await expect.poll(() => heard[0]?.length).toBe(50 * 2 ** 20);
  const open = rpc.request("a", {});
  pour(65);
  await expect(open).rejects.toThrow("Peer sent a message of more than 64 MiB.");
  expect(onBroken).toHaveBeenCalledOnce();
});
