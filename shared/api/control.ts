/** A two-way channel of messages. Electron's MessagePortMain is one, and oRPC takes either end of it. */
export interface Port {
  postMessage(message: string): void;
  on(event: "message", listener: (event: { data: string }) => void): unknown;
  on(event: "close", listener: () => void): unknown;
  close(): void;
}

/** Messages of the connection itself. Those of the API are JSON, so none begins with `#`. */
export const controlMessages = {
  /** From the engine, after each block of output. The client answers `ack` once it has read that far. */
  ackRequest: "#ack?",
  ack: "#ack",
  /** From the engine, every few seconds. */
  heartbeat: "#heartbeat",
} as const;

/** `port` with only the API's messages. The others go to `onControl`. */
export function filterControlMessages(port: Port, onControl: (message: string) => void): Port {
  const listeners: ((event: { data: string }) => void)[] = [];
  port.on("message", (event) => {
    if (event.data.startsWith("#")) onControl(event.data);
    else for (const listener of listeners) listener(event);
  });
  return {
    postMessage: (message) => port.postMessage(message),
    on: (event: "message" | "close", listener: (event: { data: string }) => void) =>
      event === "close" ? port.on("close", listener as () => void) : listeners.push(listener),
    close: () => port.close(),
  };
}

/** A client's end of `port`. */
export function toClientPort(port: Port): Port {
  return filterControlMessages(port, (message) => {
    if (message === controlMessages.ackRequest) port.postMessage(controlMessages.ack);
  });
}
