/** What a scripted model says. Each wire format turns these into its own agent's tool calls. */
export type Step =
  /** Streams in `chunks` pieces (3 by default), `delayMs` apart. */
  | { type: "text" | "reasoning"; text: string; chunks?: number; delayMs?: number }
  | { type: "read"; path: string; fromLine?: number; lines?: number }
  | { type: "write"; path: string; content: string }
  | { type: "edit"; path: string; from: string; to: string }
  | { type: "bash"; command: string }
  /** A tool by the agent's own name for it. */
  | { type: "tool"; name: string; input: object }
  /** Holds the stream until the promise settles or the agent hangs up. */
  | { type: "wait"; until: Promise<unknown> }
  /** Must come first: the request fails with this HTTP status. */
  | { type: "fail"; status: number; message: string }
  /** Reports the request as this large, which can make an agent compact its context. */
  | { type: "weigh"; inputTokens: number }
  /** Ends the stream early, cleanly or by resetting the connection. */
  | { type: "cut"; reset: boolean };

export const say = (text: string, pace: { chunks?: number; delayMs?: number } = {}): Step => ({
  type: "text",
  text,
  ...pace,
});
export const think = (text: string): Step => ({ type: "reasoning", text });
export const read = (path: string, range: { fromLine?: number; lines?: number } = {}): Step => ({
  type: "read",
  path,
  ...range,
});
export const write = (path: string, content: string): Step => ({ type: "write", path, content });
export const edit = (path: string, from: string, to: string): Step => ({ type: "edit", path, from, to });
export const bash = (command: string): Step => ({ type: "bash", command });
export const tool = (name: string, input: object): Step => ({ type: "tool", name, input });
export const wait = (until: Promise<unknown> = new Promise(() => {})): Step => ({ type: "wait", until });
export const fail = (status: number, message: string): Step => ({ type: "fail", status, message });
export const weigh = (inputTokens: number): Step => ({ type: "weigh", inputTokens });
export const cut = (reset = false): Step => ({ type: "cut", reset });

export interface ModelRequest {
  /** Only a `turn` follows a script. */
  purpose: "turn" | "title" | "compaction" | "text";
  model: string;
  messages: { role: string; text: string }[];
  /** All messages as one string: what the agent remembers. */
  text: string;
  headers: Record<string, unknown>;
  body: Record<string, unknown>;
  /** `performance.now()` at arrival. */
  at: number;
  /** The response has ended, or the agent has closed the connection. */
  isClosed: boolean;
}

/** One answer of the model's. */
export type Reply = Step[] | ((request: ModelRequest) => Step[]);

export function* pieces(text: string, count = 3) {
  const characters = [...text];
  for (let index = 0; index < count; index++) {
    const bound = (part: number) => Math.floor((characters.length * part) / count);
    const piece = characters.slice(bound(index), bound(index + 1)).join("");
    if (piece) yield piece;
  }
}
