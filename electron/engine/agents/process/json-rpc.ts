import type { Readable, Writable } from "node:stream";
import split from "split2";
import { z } from "zod";
import { limits } from "#shared/limits.ts";

export const methodNotFound = -32601;
const internalError = -32603;
const defaultTimeoutMs = 60_000;

/** An error that the other side answered with. */
export class RpcError extends Error {
  readonly code: number;

  constructor(code: number, message: string) {
    super(message);
    this.code = code;
  }
}

export interface RpcOptions {
  /** The other side, as messages for the user name it. */
  name: string;
  /** Answers a request. Returning `undefined` means that the method is not known. */
  onRequest(method: string, params: unknown): unknown;
  onNotification(method: string, params: unknown): void;
  /** The stream cannot be read any further. The connection is closed by then; its process should be ended. */
  onBroken(error: Error): void;
  log(direction: "in" | "out", message: unknown): void;
  maxLineBytes?: number;
}

export interface Rpc {
  /** `timeoutMs` may be `Infinity`. */
  request(method: string, params: unknown, timeoutMs?: number): Promise<unknown>;
  notify(method: string): void;
  /** Fails every open and later request with this error, and ignores what still arrives. */
  close(error: Error): void;
}

const envelope = z.object({
  id: z.union([z.string(), z.number()]).nullish(),
  method: z.string().optional(),
  params: z.unknown().optional(),
  result: z.unknown().optional(),
  error: z.object({ code: z.number().catch(internalError), message: z.string().catch("Unknown error") }).nullish(),
});

/** JSON-RPC with one message a line and no `jsonrpc` key, which ZCode refuses. */
export function connectRpc(input: Readable, output: Writable, options: RpcOptions): Rpc {
  const { name, maxLineBytes = limits.protocolLineBytes } = options;
  const open = new Map<unknown, (error: Error | null, result?: unknown) => void>();
  let lastId = 0;
  let closedBy: Error | undefined;

  function write(message: object): void {
    if (closedBy) return;
    options.log("out", message);
    output.write(`${JSON.stringify(message)}\n`);
  }

  async function answer(id: string | number, method: string, params: unknown): Promise<void> {
    try {
      const result = await options.onRequest(method, params);
      write(
        result === undefined ? { id, error: { code: methodNotFound, message: "Method not found" } } : { id, result },
      );
    } catch (error) {
      write({ id, error: { code: internalError, message: (error as Error).message } });
    }
  }

  function receive(line: string): void {
    if (closedBy) return;
    try {
      const message: unknown = JSON.parse(line);
      options.log("in", message);
      const { id, method, params, result, error } = envelope.parse(message);
      if (!method) open.get(id)?.(error ? new RpcError(error.code, error.message) : null, result);
      else if (id === undefined || id === null) options.onNotification(method, params);
      else void answer(id, method, params);
    } catch (error) {
      // A stray print or one malformed message must not end every session of the process.
      options.log("in", { skipped: line, reason: String(error) });
    }
  }

  function close(error: Error): void {
    closedBy ??= error;
    for (const settle of open.values()) settle(closedBy);
  }

  function request(method: string, params: unknown, timeoutMs = defaultTimeoutMs): Promise<unknown> {
    if (closedBy) return Promise.reject(closedBy);
    return new Promise((resolve, reject) => {
      const id = ++lastId;
      const giveUp = (): void => settle(new Error(`${name} did not answer ${method} within ${timeoutMs / 1000} s.`));
      const timer = Number.isFinite(timeoutMs) ? setTimeout(giveUp, timeoutMs) : undefined;
      function settle(error: Error | null, result?: unknown): void {
        clearTimeout(timer);
        open.delete(id);
        if (error) reject(error);
        else resolve(result);
      }
      open.set(id, settle);
      write({ id, method, params });
    });
  }

  readLines(input, maxLineBytes, receive, () => {
    const error = new Error(`${name} sent a message of more than ${Math.round(maxLineBytes / 2 ** 20)} MiB.`);
    close(error);
    options.onBroken(error);
  });
  return { request, close, notify: (method) => write({ method }) };
}

/** Holds chunks back until a line ends, because line splitters search all of a long line again for each chunk. */
function readLines(input: Readable, maxBytes: number, onLine: (line: string) => void, onTooLong: () => void): void {
  const lines = split("\n").on("data", onLine);
  let held: Buffer[] = [];
  let lineBytes = 0;
  input.on("data", function take(chunk: Buffer): void {
    const end = chunk.indexOf("\n");
    lineBytes += end < 0 ? chunk.length : end;
    held.push(chunk);
    if (lineBytes > maxBytes) {
      held = [];
      input.off("data", take);
      return onTooLong();
    }
    if (end < 0) return;
    lines.write(Buffer.concat(held));
    held = [];
    lineBytes = chunk.length - chunk.lastIndexOf("\n") - 1;
  });
}
