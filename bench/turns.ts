import { setTimeout as sleep } from "node:timers/promises";
import { gitIn } from "../e2e/support/command.ts";
import { say, wait, write } from "../e2e/support/script.ts";
import { definitions } from "../electron/engine/agents/registry.ts";
import { type Figure, medians, now, timed } from "./support/figures.ts";
import { generateRepository, plainGit, type Size } from "./support/repositories.ts";
import { expectFrame, lastInputAt, onStage, requested, type Stage, turnEnded } from "./support/stage.ts";

/** The model goes on writing for this long after its last edit. */
const writingMs = 300;

/** The same agent with no Skein around it: its time from a send to the model's request, in a first and a later turn. */
async function agentAlone({ home, model }: Stage, id: string, cwd: string) {
  const host = { folder: home.root, env: home.env, log() {}, keepSecret() {} };
  const agent = await definitions.find((definition) => definition.id === id).load(host);
  let ended = () => {};
  const emit = ({ type }) => type === "turn.ended" && ended();
  const session = await agent.open({
    cwd,
    projectPath: cwd,
    trusted: false,
    env: {},
    resume: null,
    wantsTitle: false,
    emit,
  });
  const { sendMs } = await medians(7, async (run) => {
    const request = requested(model, `Alone ${run}.`, [say("Done.")]);
    const over = new Promise<void>((resolve) => (ended = resolve));
    const start = now();
    await session.send({ text: `Alone ${run}.`, images: [] }, { model: null, effort: null, planning: false });
    await over;
    await sleep(writingMs);
    return { sendMs: (await request) - start };
  });
  await session.close();
  await agent.dispose();
  return sendMs;
}

/** A turn that edits a file, and holds its last token back until `finish` is called. */
function heldTurn({ model }: Stage, text: string, path: string) {
  const [held, last] = [Promise.withResolvers<void>(), Promise.withResolvers<void>()];
  const ending = () => (held.resolve(), [say("Done."), wait(last.promise)]);
  const request = requested(model, text, [write(path, text)], ending);
  return { request, held: held.promise.then(() => sleep(writingMs)), finish: () => (last.resolve(), now()) };
}

export function turns(size: Size, agent = "claude"): Promise<Figure[]> {
  return onStage(async (stage) => {
    const { skein, home } = stage;
    const path = generateRepository(home, size);
    const git = plainGit(home, path);
    const aloneMs = await agentAlone(stage, agent, path);
    const api = await stage.open();
    const project = (await api.projects.add({ path })).id;
    const { id: thread } = await api.threads.create({ project, agent, prompt: { text: "Timed thread" } });
    await turnEnded(api, thread, 1);
    await skein.threadRow("Timed thread").click();
    const { page } = skein;

    let number = 1;
    const ms = await medians(9, async (run) => {
      const baseline = await git.timeCheckpoint();
      const turn = heldTurn(stage, `Edit ${run}.`, `edit${run}.txt`);
      await skein.composer.fill(`Edit ${run}.`);
      await sleep(writingMs);
      await page.keyboard.press("Enter");
      const send = (await turn.request) - (await lastInputAt(page));
      const stored = turnEnded(api, thread, ++number);
      const card = await expectFrame(page, `[aria-label="End of turn ${number}"]`, `edit${run}.txt`);
      await turn.held;
      const lastToken = turn.finish();
      return { baseline, send, checkpoint: (await stored) - lastToken, card: (await card()) - lastToken };
    });

    const restore = await medians(5, async () => {
      const baseline = await git.timeRestore();
      await page.getByRole("button", { name: `Restore to turn ${--number}`, exact: true }).click();
      const confirm = page.getByRole("dialog").getByRole("button", { name: "Restore", exact: true });
      await confirm.click({ trial: true });
      const done = await expectFrame(page, "main", `Restored to turn ${number}`);
      await confirm.click();
      return { baseline, value: (await done()) - (await lastInputAt(page)) };
    });

    const target = (value: object) => (size === "large" ? value : undefined);
    const baseline = { what: "git checkpoint", value: ms.baseline };
    return [
      {
        what: "send to model request",
        unit: "ms",
        value: ms.send,
        baseline: { what: "agent alone", value: aloneMs },
        target: target({ value: 40 }),
      },
      {
        what: "last token to stored checkpoint",
        unit: "ms",
        value: ms.checkpoint,
        baseline,
        target: target({ ratio: 0.5 }),
      },
      {
        what: "last token to changed-files card",
        unit: "ms",
        value: ms.card,
        baseline,
        target: target({ value: 100 }),
      },
      {
        what: "restore",
        unit: "ms",
        value: restore.value,
        baseline: { what: "git restore", value: restore.baseline },
        target: target({ value: 160 }),
      },
    ];
  });
}

export function fourAtOnce(): Promise<Figure[]> {
  return onStage(async (stage) => {
    const path = generateRepository(stage.home, "large");
    const git = plainGit(stage.home, path);
    const api = await stage.open();
    const project = (await api.projects.add({ path })).id;
    const threads = [];
    for (const name of "ABCD") {
      threads.push((await api.threads.create({ project, agent: "claude", prompt: { text: `Thread ${name}` } })).id);
      await turnEnded(api, threads.at(-1), 1);
    }
    await stage.skein.threadRow("Thread D").click();
    const ms = await medians(5, async (run) => {
      const baseline = await git.timeCheckpoint();
      const held = threads.map((thread) => heldTurn(stage, `Edit ${thread} ${run}.`, `edit${run}.txt`));
      for (const thread of threads) await api.threads.send({ thread, prompt: { text: `Edit ${thread} ${run}.` } });
      const stored = threads.map((thread) => turnEnded(api, thread, run + 2));
      const card = await expectFrame(stage.skein.page, `[aria-label="End of turn ${run + 2}"]`);
      await Promise.all(held.map((turn) => turn.held));
      const [lastToken] = held.map((turn) => turn.finish());
      return { baseline, value: Math.max(...(await Promise.all([...stored, card()]))) - lastToken };
    });
    const baseline = { what: "git checkpoint", value: ms.baseline };
    return [
      { what: "last token to the last of four cards", unit: "ms", value: ms.value, baseline, target: { value: 250 } },
    ];
  });
}

/** The typing is a head start for work, so on a slower machine it lasts longer in proportion. */
export function newThread(agentName: string, pace: number): Promise<Figure[]> {
  const typingMs = 3000 * pace;
  return onStage(async ({ skein, home, model, open }) => {
    const path = generateRepository(home, "large");
    const api = await open();
    await api.projects.add({ path });
    const ms = await medians(3, async (run) => {
      const baseline = await timed(() => gitIn(home, path, "worktree", "add", "-q", "--detach", `../plain${run}`));
      await skein.page.getByRole("button", { name: "New thread", exact: true }).click();
      await skein.page.getByRole("radio", { name: agentName }).check();
      const text = `Start thread number ${run} now.`;
      const request = requested(model, text, [say("Done.")]);
      const typed = sleep(typingMs);
      // Faster than need be, since each key takes its own time too.
      await skein.composer.pressSequentially(text, { delay: typingMs / text.length / 2 });
      await typed;
      await skein.page.keyboard.press("Enter");
      const value = (await request) - (await lastInputAt(skein.page));
      await skein.turnEnd(1).waitFor();
      return { baseline, value };
    });
    const baseline = { what: "git worktree add", value: ms.baseline };
    return [
      {
        what: `send to model request, after ${(typingMs / 1000).toFixed(1)} s of typing`,
        unit: "ms",
        value: ms.value,
        baseline,
        target: { value: 400 },
      },
    ];
  });
}
