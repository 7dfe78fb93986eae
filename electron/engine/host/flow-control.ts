import { controlMessages, filterControlMessages, type Port } from "#shared/api/control.ts";
import type { FlowControl } from "../feed.ts";

const blockCharacters = 256 * 1024;
/** A client with this many unread blocks gets no further events until it has caught up. */
const maxUnreadBlocks = 4;

/** The engine's end of `port`, which knows how far the client has read. Other control messages go to `onControl`. */
export function addFlowControl(port: Port, onControl: (message: string) => void): { port: Port; flow: FlowControl } {
  let [sentCharacters, requestedCharacters, readCharacters] = [0, 0, 0];
  /** For each unanswered request, how much had been sent before it. */
  const requests: number[] = [];
  let drained = Promise.withResolvers<void>();
  const isCongested = (): boolean => requestedCharacters - readCharacters >= maxUnreadBlocks * blockCharacters;
  const apiPort = filterControlMessages(port, (message) => {
    if (message !== controlMessages.ack) return onControl(message);
    readCharacters = requests.shift() ?? readCharacters;
    if (isCongested()) return;
    drained.resolve();
    drained = Promise.withResolvers();
  });
  function postMessage(message: string): void {
    port.postMessage(message);
    sentCharacters += message.length;
    if (sentCharacters - requestedCharacters < blockCharacters) return;
    requests.push((requestedCharacters = sentCharacters));
    port.postMessage(controlMessages.ackRequest);
  }
  return { port: { ...apiPort, postMessage }, flow: { isCongested, waitForDrain: () => drained.promise } };
}
