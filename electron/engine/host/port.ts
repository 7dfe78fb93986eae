import type { Socket } from "node:net";
import split from "split2";
import type { Port } from "#shared/api/control.ts";

/** Messages are JSON, which holds no raw line break, so each goes on a line. */
export function socketPort(socket: Socket): Port {
  const lines = socket.pipe(split("\n"));
  // A broken socket closes next, which is all that a listener needs to know.
  socket.on("error", () => {});
  return {
    postMessage: (message) => void socket.write(`${message}\n`),
    on: (event: "message" | "close", listener: (event: { data: string }) => void) =>
      event === "close" ? socket.on("close", listener) : lines.on("data", (data: string) => listener({ data })),
    close: () => socket.destroySoon(),
  };
}
