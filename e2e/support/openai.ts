import { randomUUID } from "node:crypto";
import type { ServerResponse } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { pieces, type Step } from "./script.ts";

// What OpenAI's two formats have in common.

export function flatten(content): string {
  return typeof content === "string" ? content : (content ?? []).map((part) => part.text ?? "").join("\n");
}

export const newId = (prefix: string) => `${prefix}_${randomUUID()}`;

export function eventStream(response: ServerResponse) {
  response.setHeader("content-type", "text/event-stream");
  return (data: object) => response.write(`data: ${JSON.stringify(data)}\n\n`);
}

interface Speaker {
  /** Gets each piece of a text, and then `undefined`. */
  words(step: Step & { type: "text" | "reasoning" }): (piece?: string) => void;
  call(step: Step): void;
  finish(): void;
}

export async function play(steps: Step[], response: ServerResponse, speaker: Speaker) {
  const hungUp = new Promise((resolve) => response.once("close", resolve));
  for (const step of steps) {
    if (step.type === "text" || step.type === "reasoning") {
      const speak = speaker.words(step);
      for (const piece of pieces(step.text, step.chunks)) {
        speak(piece);
        if (step.delayMs) await sleep(step.delayMs);
        if (response.closed) return;
      }
      if (steps[steps.indexOf(step) + 1]?.type !== "cut") speak();
    } else if (step.type === "wait") {
      await Promise.race([step.until, hungUp]);
    } else if (step.type === "cut") {
      await new Promise((resolve) => response.write("\n", resolve));
      return void (step.reset ? response.destroy() : response.end());
    } else if (step.type !== "weigh") speaker.call(step);
  }
  speaker.finish();
  response.end();
}
