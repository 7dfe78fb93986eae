import { join } from "node:path";
import { expect, test } from "@playwright/test";
import { claudeTarget } from "../electron/engine/agents/testing/claude.ts";
import { zcodeTargets } from "../electron/engine/agents/testing/zcode.ts";
import { textAt, writeFiles } from "./support/home.ts";
import { bash, say, wait } from "./support/script.ts";
import { shareWindow } from "./support/shared-window.ts";

const skein = shareWindow();
const zcodeTarget = zcodeTargets.at(-1);
const queue = () => skein.page.getByRole("list", { name: "Queue" }).getByRole("listitem");
const suggestion = (name: string) =>
  skein.page.getByRole("listbox", { name: "Suggestions" }).getByRole("option", { name });

/** Hands the composer a picture of this width as the system would, and returns it as base64. */
function giveImage(how: "paste" | "drop", name: string, width: number) {
  return skein.composer.evaluate(
    async (box, image) => {
      const canvas = new OffscreenCanvas(image.width, 40);
      Object.assign(canvas.getContext("2d"), { fillStyle: "teal" }).fillRect(0, 0, image.width, 40);
      const blob = await canvas.convertToBlob();
      const data = new DataTransfer();
      data.items.add(new File([blob], image.name, { type: blob.type }));
      const init = { bubbles: true, cancelable: true, clipboardData: data, dataTransfer: data };
      box.dispatchEvent(image.how === "paste" ? new ClipboardEvent("paste", init) : new DragEvent("drop", init));
      return new Uint8Array(await blob.arrayBuffer()).toBase64();
    },
    { how, name, width },
  );
}

test("queued messages are edited, reordered and removed, survive a restart and are sent in order", async () => {
  await skein.openProject();
  await skein.startThread("Claude Code", skein.model.on("Take your time", [say("Thinking it over."), wait()]));
  await expect(skein.timeline).toContainText("Thinking it over.");
  for (const text of ["Apples", "Pears", "Plums", "Figs"]) await skein.send(text);
  await skein.press("Remove", queue().filter({ hasText: "Pears" }));
  await skein.press("Move up", queue().filter({ hasText: "Plums" }));
  await skein.press("Edit", queue().filter({ hasText: "Apples" }));
  await skein.dialog.getByRole("textbox").fill("Quinces");
  await skein.confirm("Save");
  await expect(queue()).toHaveText(["Plums", "Quinces", "Figs"]);

  await skein.relaunch();
  await expect(queue()).toHaveText(["Plums", "Quinces", "Figs"]);
  await skein.press("Send now", queue().last());
  await expect(skein.turnEnd(4)).toBeVisible();
  await expect(queue()).toHaveCount(0);
  expect(skein.model.lastRequest().text.match(/Apples|Pears|Plums|Figs|Quinces/g)).toEqual([
    "Figs",
    "Plums",
    "Quinces",
  ]);
});

test("a queued message is held while its dialog is open, and released when that is cancelled", async () => {
  await skein.openProject();
  const editing = Promise.withResolvers();
  await skein.startThread("Claude Code", skein.model.on("Think first", [say("Thinking."), wait(editing.promise)]));
  await expect(skein.timeline).toContainText("Thinking.");
  await skein.send("Old text");
  await skein.press("Edit", queue());
  await expect(skein.page.getByText("Held while it is edited")).toBeAttached();
  editing.resolve(null);
  await expect(skein.page.getByText(/^Turn 1/).first()).toBeAttached();
  expect(skein.model.lastRequest("Old text")).toBeUndefined();
  await skein.press("Cancel", skein.dialog);
  await expect(skein.turnEnd(2)).toBeVisible();
  expect(skein.model.lastRequest("Old text")).toBeDefined();
});

test("a message steers the running turn, by default where ZCode's own setting says so", async () => {
  writeFiles(skein.home.path, { ".zcode/v2/setting.json": JSON.stringify({ zcodeInteractionBehavior: "guide" }) });
  await skein.relaunch();
  await skein.openProject();
  const sent = Promise.withResolvers();
  await skein.startThread("ZCode", skein.model.on("Head north", [say("Setting out."), wait(sent.promise), bash("ls")]));
  await expect(skein.timeline).toContainText("Setting out.");
  await expect(skein.page.getByRole("combobox", { name: "During a turn" })).toHaveText("Steer");
  await skein.choose("During a turn", "Queue");
  await skein.send("Then rest");
  await skein.send("Mind the gap");
  await skein.press("Send now", queue().filter({ hasText: "Mind the gap" }));
  await expect(queue()).toHaveText([/Mind the gap.*Waiting for the model/, "Then rest"]);
  await skein.choose("During a turn", "Steer");
  await skein.send(skein.model.on("Turn east", [say("Going east.")]));
  await expect(queue().filter({ hasText: "Waiting for the model" })).toHaveCount(2);
  await expect(skein.timeline.getByText("Sent during the turn")).toHaveCount(0);
  await skein.look("steering");
  sent.resolve(null);
  await expect(skein.timeline.getByText("Sent during the turn")).toHaveCount(2);
  await expect(skein.turnEnd(2)).toBeVisible();
  await expect(skein.timeline).toContainText(/Turn east.*Going east\..*Turn 1.*Then rest/s);
  expect(skein.model.lastRequest("Then rest").text).toMatch(/Mind the gap.*Turn east.*Then rest/s);
});

test("the model and thinking level switch mid-thread, and the list follows ZCode's configuration", async () => {
  await skein.openProject();
  await skein.openThread("ZCode", "Who are you?");
  expect(skein.model.lastRequest("Who are you?").model).toBe("GLM-5.3");
  await skein.choose("Thinking level", "Low");
  await skein.runTurn(2, "Think less");
  expect(zcodeTarget.effortOf(skein.model.lastRequest("Think less"))).toBe("low");

  const path = join(".zcode", "v2", "provider_config.json");
  writeFiles(skein.home.path, { [path]: textAt(skein.home.path, path).replace('"GLM-5.3-Flash"', '$&,"GLM-5.4"') });
  await skein.choose("Model", "GLM-5.4");
  await skein.runTurn(3, "And now?");
  expect(skein.model.lastRequest("And now?")).toMatchObject({
    model: "GLM-5.4",
    text: expect.stringContaining("Who are"),
  });
});

test("pasted and dropped images reach the model, and a text-only model refuses them up front", async () => {
  await skein.openProject();
  await skein.page.getByRole("radio", { name: "ZCode" }).check();
  await giveImage("paste", "refused.png", 40);
  await expect(skein.page.getByText("GLM-5.3 cannot read images").first()).toBeVisible();
  await expect(skein.button("Remove refused.png")).toBeHidden();

  await skein.choose("Model", "GLM-5.3-Flash");
  const images = [];
  for (const [how, width] of [
    ["paste", 50],
    ["drop", 60],
  ] as const) {
    images.push(await giveImage(how, `${how}.png`, width));
    await expect(skein.button(`Remove ${how}.png`)).toBeVisible();
  }
  await skein.send("What are these?");
  await expect(skein.turnEnd(1)).toBeVisible();
  await expect(skein.timeline.getByRole("img", { name: "drop.png" })).toHaveJSProperty("naturalWidth", 60);
  for (const image of images) expect(JSON.stringify(skein.model.lastRequest("What are these?").body)).toContain(image);
});

test("files complete after @, and a project's commands and skills after /", async () => {
  const files = {
    "src/checkout.txt": "The till is open.\n",
    ...claudeTarget.commandFiles("greet", skein.model.on("Say hello warmly", [say("Greetings.")])),
    ...claudeTarget.skillFiles("knit", "Knits a scarf"),
  };
  await skein.openProject(files, { trust: true });
  await skein.page.getByRole("radio", { name: "Claude Code" }).check();
  await skein.composer.pressSequentially("Explain @check");
  await expect(suggestion("src/checkout.txt")).toHaveAttribute("aria-selected", "true");
  await skein.composer.press("Tab");
  await expect(skein.composer).toHaveValue("Explain @src/checkout.txt ");
  await skein.composer.press("Enter");
  await expect(skein.turnEnd(1)).toBeVisible();
  expect(skein.model.lastRequest("Explain @").text).toContain("The till is open.");

  await skein.composer.fill("/gre");
  await suggestion("greet").click();
  await skein.composer.press("Enter");
  await expect(skein.turnEnd(2)).toBeVisible();
  await expect(skein.timeline).toContainText("Greetings.");
  await skein.composer.fill("/kni");
  await suggestion("Knits a scarf").click();
  await skein.composer.press("Enter");
  await expect(skein.turnEnd(3)).toBeVisible();
  expect(skein.model.lastRequest("Explain @").text).toContain("Do it well.");
});
