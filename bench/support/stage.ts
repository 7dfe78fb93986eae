import type { Page } from "@playwright/test";
import type { Api } from "#shared/api/contract.ts";
import { createHome, type Home } from "../../e2e/support/home.ts";
import { type ScriptedModel, startModel } from "../../e2e/support/model.ts";
import { Skein } from "../../e2e/support/window.ts";
import { toApi } from "../../electron/engine/host/api.ts";
import { findHome } from "../../electron/engine/home.ts";
import { dialOr } from "../../electron/engine/host/dial.ts";
import { now } from "./figures.ts";

export interface Stage {
  home: Home;
  model: ScriptedModel;
  skein: Skein;
  /** Opens the built app, and gives its API for setting a scene. What is timed goes through the window. */
  open(): Promise<Api>;
}

export async function onStage<Result>(work: (stage: Stage) => Promise<Result>) {
  const model = await startModel();
  const home = createHome(model.url);
  const skein = new Skein(home);
  async function open() {
    const page = await skein.launch();
    await page.evaluate(() => {
      for (const type of ["keydown", "pointerdown"]) {
        addEventListener(type, (event) => (window.lastInputAt = performance.timeOrigin + event.timeStamp), true);
      }
    });
    return toApi(await dialOr(findHome(home.env.SKEIN_HOME), async () => null));
  }
  try {
    return await work({ home, model, skein, open });
  } finally {
    await skein.quit();
    model.close();
    home.remove();
  }
}

/** When the user's last key or click reached the page. */
export const lastInputAt = (page: Page): Promise<number> => page.evaluate(() => window.lastInputAt);

/** Starts watching for a matching element with that text. The result gives the time of the frame that drew it. */
export async function expectFrame(page: Page, selector: string, text = "") {
  await page.evaluate(
    ([selector, text]) => {
      const shows = (element) => (element.shadowRoot ?? element).textContent.includes(text);
      window.shownAt = new Promise((resolve) => {
        const check = () => {
          if (![...document.querySelectorAll(selector)].some(shows)) return requestAnimationFrame(check);
          // A task queued during a frame runs once that frame has been painted.
          setTimeout(() => resolve(performance.timeOrigin + performance.now()));
        };
        requestAnimationFrame(check);
      });
    },
    [selector, text],
  );
  return (): Promise<number> => page.evaluate(() => window.shownAt);
}

/** The time at which a client hears that this turn is over, which is once its checkpoint is stored. */
export async function turnEnded(api: Api, thread: string, number: number) {
  for await (const events of await api.threads.watch({ thread })) {
    const turns = events.flatMap((event) => event.view?.turns ?? event.turn ?? []);
    const ended = turns.find((turn) => turn.number === number && turn.status !== "running");
    if (ended?.status === "completed") return now();
    if (ended) throw new Error(`Turn ${number} ${ended.status}: ${ended.error?.message}`);
  }
}

/** The time at which the model gets the prompt that holds this text. */
export function requested(model: ScriptedModel, text: string, ...replies) {
  return new Promise<number>((resolve) => {
    const first = (request) => (resolve(performance.timeOrigin + request.at), replies[0]);
    model.on(text, first, ...replies.slice(1));
  });
}

/** Starts watching frames. The result gives the longest one since, or 0 if none took over 50 ms. */
export async function watchFrames(page: Page) {
  await page.evaluate(() => {
    window.frameObserver = new PerformanceObserver((list) =>
      window.durations.push(...list.getEntries().map((e) => e.duration)),
    );
    window.durations = [];
    window.frameObserver.observe({ type: "long-animation-frame" });
  });
  return (): Promise<number> =>
    page.evaluate(() => (window.frameObserver.disconnect(), Math.max(0, ...window.durations)));
}
