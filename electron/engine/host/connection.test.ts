import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { os } from "@orpc/server";
import { RPCHandler } from "@orpc/server/message-port";
import { expect, onTestFinished, test, vi } from "vitest";
import { controlMessages } from "#shared/api/control.ts";
import { Feed } from "../feed.ts";
import { findHome } from "../home.ts";
import { addFlowControl } from "./flow-control.ts";
import { protocolVersion } from "./handshake.ts";
import { dialCompatible } from "./negotiate.ts";
import { socketPort } from "./port.ts";

test("a client that does not read is sent a bounded amount, and then starts again from a snapshot", async () => {
  const sent: string[] = [];
  let receive;
  const rawPort = {
    postMessage: (message) => sent.push(message),
    on: (event, listener) => event === "message" && (receive = listener),
    close() {},
  };
  const { port, flow } = addFlowControl(rawPort, () => {});
  const [feed, abort] = [new Feed<string>(), new AbortController()];
  onTestFinished(() => abort.abort());
  let emittedCount = 0;
  void (async () => {
    for await (const batch of feed.watch(() => [`snapshot ${emittedCount}`], abort.signal, flow))
      port.postMessage(batch.join());
  })();
  for (; emittedCount < 2000; emittedCount++) {
    await setImmediate();
    feed.emit("x".repeat(64 * 1024));
  }
  expect(sent.join("").length).toBeLessThan(1.5 * 2 ** 20);

  for (const message of sent.splice(0))
    if (message === controlMessages.ackRequest) receive({ data: controlMessages.ack });
  await expect.poll(() => sent).toEqual(["snapshot 2000"]);
});

/** An engine of another version, which has only the procedures that every version has. */
async function startOtherEngine(greeting: object | null, status: string) {
  const home = findHome(mkdtempSync(join(tmpdir(), "skein-")));
  const server = createServer((socket) => {
    const router = {
      app: { quit: os.handler(() => void socket.destroy()) },
      threads: { list: os.handler(() => [{ status }]) },
    };
    new RPCHandler(router).upgrade(addFlowControl(socketPort(socket), () => {}).port);
    socket.write(`${greeting ? JSON.stringify({ pid: 7, version: "0.0.1", isStale: false, ...greeting }) : ""}\n`);
  });
  const address = process.platform === "win32" ? join("\\\\.\\pipe", home.root) : join(home.root, "socket");
  await once(server.listen(address), "listening");
  writeFileSync(home.address, address);
  onTestFinished(() => (server.close(), rmSync(home.root, { recursive: true })));
  return dialCompatible(home, "command");
}

test("an older engine is stopped when it is idle, and named when it is not; a newer one is never stopped", async () => {
  expect(await startOtherEngine(null, "idle")).toBeNull();
  await expect(startOtherEngine(null, "running")).rejects.toThrow("older than this command, and is in use");
  expect(await startOtherEngine({ protocol: protocolVersion, canRestart: true }, "idle")).toBeNull();
  const busy = await startOtherEngine({ protocol: protocolVersion, canRestart: false }, "running");
  expect(busy.greeting.pid).toBe(7);
  busy.close();
  const newer = { protocol: protocolVersion + 1, version: "99.0.0", canRestart: true };
  await expect(startOtherEngine(newer, "idle")).rejects.toThrow("(Skein 99.0.0, process 7) is newer than this command");
});

test("on Windows, programs are not looked up in the working directory, except by the user's own scripts", async () => {
  vi.spyOn(process, "platform", "get").mockReturnValue("win32");
  vi.stubEnv("NoDefaultCurrentDirectoryInExePath", undefined);
  vi.resetModules();
  onTestFinished(() => void (vi.restoreAllMocks(), vi.unstubAllEnvs()));
  const { withCurrentDirectorySearch } = await import("../agents/process/search-path.ts");
  expect(process.env.NoDefaultCurrentDirectoryInExePath).toBe("1");
  expect(withCurrentDirectorySearch(process.env)).not.toHaveProperty("NoDefaultCurrentDirectoryInExePath");
  for (const entryPoint of ["../../main.ts", "../../cli/start.ts", "background.ts"])
    expect(/^import .*/m.exec(readFileSync(join(import.meta.dirname, entryPoint), "utf8"))[0]).toContain(
      "search-path.ts",
    );
});
