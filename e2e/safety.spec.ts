import { once } from "node:events";
import { readFileSync, statSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, test } from "./support/command-test.ts";
import { say, wait, write } from "./support/script.ts";

test("what an agent writes stays text, and nothing leaves the page", async ({ skein, model, repo, home }) => {
  let connections = 0;
  const server = createServer((_, response) => response.end()).on("connection", () => connections++);
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  const url = `http://127.0.0.1:${server.address().port}/`;
  const html = (place: string) => `<img src=${url} onerror=alert(1) data-from=${place}>`;
  const name = "<img src=x data-from=name>.html";
  const links = `[web](${url}page) [mail](mailto:a@example.com) [file](file:///nothing) [script](javascript:alert(1))`;
  const answer = `${html("answer")}\n\n<script data-from=script>alert(1)</script>\n\n![chart](${url}chart.png) ${links}`;
  model.on("Show it", [write(name, `${html("diff")}\n`)], [say(answer)]);

  const netLog = join(home.root, "net.json");
  const page = await skein.launch({ args: [`--log-net-log=${netLog}`] });
  await skein.app.evaluate(({ shell }) => {
    shell.openExternal = async (url) => void (globalThis.opened ??= []).push(url);
  });
  await skein.addProject(repo);
  await skein.startThread("Claude Code", "Show it");
  await skein.turnEnd(1).getByRole("button", { name }).click();
  await expect(skein.timeline).toContainText(html("answer"));
  await expect(page.getByRole("complementary", { name: "Review" }).getByText(html("diff"))).toBeVisible();
  await expect(page.locator("[data-from], img[src^=http]")).toHaveCount(0);
  await expect(skein.timeline.getByRole("link")).toHaveText(["Image: chart", "web", "mail"]);
  for (const link of ["web", "mail"]) await skein.timeline.getByRole("link", { name: link, exact: true }).click();
  expect(skein.errors).toEqual([]);

  // Behind that stand the page's policy and the window's guards, should markup ever get through.
  const blocked = await page.evaluate(async (url) => {
    const image = Object.assign(new Image(), { src: url });
    const outcomes = await Promise.allSettled([fetch(url, { mode: "no-cors" }), image.decode(), import(url)]);
    window.open("file:///nothing");
    window.open("skein-test://nothing");
    return outcomes.map(({ status }) => status);
  }, url);
  expect(blocked).toEqual(["rejected", "rejected", "rejected"]);
  const after = await skein.app.evaluate(async ({ BrowserWindow }, url) => {
    const { webContents } = BrowserWindow.getAllWindows()[0];
    const asked = new Promise((resolve) =>
      webContents.once("will-navigate", (event) => resolve(event.defaultPrevented)),
    );
    void webContents.executeJavaScript(`location.href = "${url}"`);
    return { prevented: await asked, windows: BrowserWindow.getAllWindows().length, opened: globalThis.opened };
  }, url);
  expect(after).toEqual({ prevented: true, windows: 1, opened: [`${url}page`, "mailto:a@example.com"] });
  expect(connections).toBe(0);
  skein.errors.length = 0;

  const data = home.env.SKEIN_HOME;
  const socket = readFileSync(join(data, "engine.address"), "utf8");
  if (process.platform !== "win32")
    expect([data, socket].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600]);

  // Nor does Chromium ask for anything of its own accord.
  await skein.quit();
  const { events } = JSON.parse(readFileSync(netLog, "utf8"));
  expect(events.map(({ params }) => params?.url).filter((url) => /^(http|ws)/.test(url))).toEqual([]);
});

test("a page catches up after a reload and a crash, and quitting asks while a turn runs", async ({
  skein,
  model,
  repo,
  cli,
}) => {
  const words = Array.from({ length: 300 }, (_, index) => `w${index}`).join(" ");
  model.on("Count", [say(`${words} end`, { chunks: 300, delayMs: 15 }), wait()]);
  model.on("Take forever", [say("Starting"), wait()]);
  const page = await skein.launch();
  await skein.addProject(repo);
  await skein.startThread("Claude Code", "Count");

  const shown = async () => /w0 [w\d end]*/.exec(await skein.inPage("document.body.innerText"))?.[0].trim() ?? "";
  for (const interrupt of [() => page.reload(), () => skein.killRenderer()]) {
    await expect.poll(shown).not.toBe("");
    await interrupt();
    await expect.poll(shown).not.toBe("");
    const text = await shown();
    expect(`${words} end`.slice(0, text.length)).toBe(text);
  }
  await expect.poll(shown).toBe(`${words} end`);

  await skein.willAnswer("Keep running");
  const asked = () => skein.app.evaluate(() => globalThis.asked?.length);
  await skein.app.evaluate(({ app }) => app.quit());
  await expect.poll(asked).toBe(1);
  if (process.platform !== "darwin") {
    await skein.app.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0].close());
    await expect.poll(asked).toBe(2);
  }
  const [{ id, status }] = await cli.json("list");
  expect(status).toBe("running");
  await skein.quit();

  // Nobody is there to answer a signal or the command.
  for (const end of [() => skein.app.process().kill("SIGTERM"), () => cli("quit")]) {
    await skein.launch();
    await skein.willAnswer("Keep running");
    const run = cli("run", "Take forever", "--thread", id);
    await once(run.stdout, "data");
    await Promise.all([skein.app.waitForEvent("close"), end(), run]);
    skein.app = undefined;
  }
  const { turns } = await cli.json("show", id);
  expect(turns.map(({ status }) => status)).toEqual(["interrupted", "interrupted", "interrupted"]);
  expect((await cli("show", id)).stdout).not.toContain("unexpectedly");
});
