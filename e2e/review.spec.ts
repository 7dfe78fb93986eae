import { chmodSync } from "node:fs";
import { join } from "node:path";
import { crc32, deflateSync } from "node:zlib";
import { expect, test } from "@playwright/test";
import { textAt, writeFiles } from "./support/home.ts";
import { fail, say, wait } from "./support/script.ts";
import { shareWindow } from "./support/shared-window.ts";

const skein = shareWindow();
test.describe.configure({ mode: "serial" });

const review = () => skein.page.getByRole("complementary", { name: "Review" });
const header = (path: string) => review().getByRole("group", { name: path, exact: true });
const toggle = (path: string) => header(path).getByRole("button").first();
const fileBox = (path: string) =>
  review().locator("diffs-container", { has: skein.page.getByRole("group", { name: path, exact: true }) });
const line = (text: string) => review().locator("[data-line]", { hasText: text });
const number = (path: string, n: number) => fileBox(path).locator(`[data-column-number="${n}"]`).last();
const card = (text: string) => review().getByRole("article").filter({ hasText: text });
const editor = () => review().getByRole("textbox", { name: "Comment" });
const press = (name: string | RegExp) => skein.press(name, review());

function png(size: number, color: number[]) {
  const word = (value: number) => Buffer.from(value.toString(16).padStart(8, "0"), "hex");
  const chunk = (type: string, data: Buffer) => {
    const body = Buffer.concat([Buffer.from(type), data]);
    return Buffer.concat([word(data.length), body, word(crc32(body))]);
  };
  const row = [0, ...Array(size).fill(color).flat()];
  return Buffer.concat([
    Buffer.from("89504e470d0a1a0a", "hex"),
    chunk("IHDR", Buffer.concat([word(size), word(size), Buffer.from([8, 2, 0, 0, 0])])),
    chunk("IDAT", deflateSync(Buffer.from(Array(size).fill(row).flat()))),
    chunk("IEND", Buffer.alloc(0)),
  ]);
}

/** The request quotes earlier prompts, so its script goes by words that come after them. */
const reviewRequest = "End your answer with one JSON block";
const rates = Array.from({ length: 30 }, (_, n) => `const rate${n} = ${n} / 100;\n`).join("");
const cart = `import type { Item } from "./items.ts";

export function total(items: Item[]): number {
  let sum = 0;
  for (const item of items) sum += item.price;
  return sum;
}

${rates}
export const shipping = 5;
`;
const counted = cart.replace("item.price", "item.price * item.quantity");
const shipped = counted.replace("shipping = 5", "shipping = 7");
let folder: string;

/** Makes the model's answer to a prompt wait for these changes, so that they fall inside the turn. */
function changing(prompt: string, change: () => void) {
  return skein.model.on(prompt, () => (change(), [say("Done.")]));
}

async function turn(count: number, prompt: string, change: () => void) {
  await skein.send(changing(prompt, change));
  await expect(skein.turnEnd(count)).toBeVisible();
}

test("comments on lines and ranges survive a restart and go to the agent as one turn", async () => {
  await skein.openProject({
    "cart.ts": cart,
    "docs/notes.md": "One\n  Two\n",
    "logo.png": png(48, [200, 60, 60]),
    "old.txt": rates,
    "run.sh": "true\n",
    "src/rows.csv": "name\n",
  });
  folder = await skein.openThread("Claude Code", "Look at the cart", { mode: "Full access" });
  await turn(2, "Count the quantity", () => writeFiles(folder, { "cart.ts": counted }));
  await turn(3, "Raise the shipping", () => writeFiles(folder, { "cart.ts": shipped, "docs/notes.md": "One\nTwo\n" }));
  await skein.press("Review", skein.turnEnd(2));

  await line("item.quantity").hover({ position: { x: 30, y: 5 } });
  await review().locator("[data-utility-button]:visible").click();
  await expect(editor()).toBeFocused();
  await skein.page.keyboard.type("Quantity may be missing");
  await skein.page.keyboard.press("Enter");
  await expect(card("may be missing")).toContainText("line 5");
  await skein.press("Edit comment", card("may be missing"));
  await expect(editor()).toBeFocused();
  await skein.page.keyboard.type(", or not");
  await expect(editor()).toHaveValue("Quantity may be missing, or not");
  await press("Cancel");
  await skein.press("Edit comment", card("may be missing"));
  await editor().fill("Quantity may be zero");
  await press("Done");

  await skein.press("Comment on file", header("cart.ts"));
  await editor().fill("To be removed");
  await press("Done");
  await skein.press("Remove comment", card("To be removed"));

  await number("cart.ts", 3).dragTo(number("cart.ts", 4));
  await editor().fill("Use reduce he");
  await expect(skein.button("Send 2 comments")).toBeVisible();
  await skein.look("comments");

  await skein.relaunch();
  await skein.press("Review", skein.turnEnd(3));
  await skein.press("2 comments");
  await skein.page.getByRole("dialog").getByText("Use reduce he").click();
  await skein.page.keyboard.press("Escape");
  // Turn 3 did not change these lines, so they are quoted.
  await expect(card("Use reduce he")).toContainText("let sum = 0;");
  await skein.choose("Changes to show", "Whole thread");
  await expect(card("Use reduce he")).not.toContainText("let sum = 0;");

  changing("Address these review", () =>
    writeFiles(folder, { "cart.ts": shipped.replace("let sum = 0", "let sum = 0.0") }),
  );
  await press("Send 2 comments");
  await expect(skein.turnEnd(4)).toBeVisible();
  const { text } = skein.model.lastRequest("Address these review");
  expect(text).toMatch(/1\. cart.ts, lines 3-4\n```\nexport function total.*\n {2}let sum = 0;\n```\nUse reduce he\n/);
  expect(text).toMatch(/2\. cart.ts, line 5\n```\n.*item.quantity;\n```\nQuantity may be zero/);
  expect(text).not.toContain("To be removed");

  await expect(review().getByRole("combobox")).toHaveText("Since last review");
  await expect(line("sum = 0.0")).toBeVisible();
  await expect(line("shipping")).toHaveCount(0);
  await expect(review().getByRole("article")).toHaveCount(0);
  await press("Mark reviewed");
  await press("Show the whole thread");
});

test("ranges, context, whitespace, layout and viewed marks", async () => {
  await skein.choose("Changes to show", "Turn 2");
  await skein.choose("Last turn to show", "to turn 3");
  await expect(line("shipping = 7")).toBeVisible();
  await expect(line("item.quantity").locator("[data-diff-span]")).toContainText(["*"]);
  await expect(line("sum = 0.0")).toHaveCount(0);

  await press("Hide whitespace changes");
  await expect(fileBox("docs/notes.md")).toContainText("Only whitespace changed");
  await press("Hide whitespace changes");
  await expect(line("Two")).toHaveCount(2);

  await expect(line("rate15 ")).toHaveCount(0);
  await fileBox("cart.ts").locator("[data-expand-index='1'] [data-expand-button]:visible").first().click();
  await expect(line("rate15 ")).toBeVisible();

  await skein.choose("Changes to show", "Whole thread");
  await header("cart.ts").getByLabel("Viewed").click();
  await header("docs/notes.md").getByLabel("Viewed").click();
  await expect(review()).toContainText("2 of 2 files viewed");
  await expect(toggle("cart.ts")).toHaveAttribute("aria-expanded", "false");
  writeFiles(folder, { "cart.ts": `// Mine\n${shipped}` });
  await press("Refresh");
  await expect(header("cart.ts").getByLabel("Viewed")).not.toBeChecked();
  await expect(header("docs/notes.md").getByLabel("Viewed")).toBeChecked();
});

test("a line leads to its turn, and a hunk or a file is reverted and brought back", async () => {
  const tools = review().getByRole("toolbar");
  await line("// Mine").hover({ position: { x: 30, y: 5 } });
  await expect(tools).toContainText("No turn");
  await line("item.quantity").hover({ position: { x: 30, y: 5 } });
  await expect(tools).toContainText("Turn 2");
  await skein.look("tools");
  await skein.resize(1440, 600);
  await line("item.quantity").hover({ position: { x: 32, y: 5 } });
  await expect(skein.timeline.getByText("Count the quantity")).not.toBeInViewport();
  await skein.button("Turn 2", tools).hover();
  await expect(skein.page.locator("[data-base-ui-portal]").getByText("Count the quantity")).toBeVisible();
  await skein.press("Turn 2", tools);
  await expect(skein.timeline.getByText("Count the quantity")).toBeInViewport();

  await line("shipping = 7").hover({ position: { x: 30, y: 5 } });
  await skein.press("Revert hunk", tools);
  await expect(line("shipping")).toHaveCount(0);
  expect(textAt(folder, "cart.ts")).toBe(`// Mine\n${counted}`);
  await skein.press("Undo");
  await expect(line("shipping = 7")).toBeVisible();

  await skein.press("Revert file", header("docs/notes.md"));
  await expect(header("docs/notes.md")).toBeHidden();
  expect(textAt(folder, "docs/notes.md")).toBe("One\n  Two\n");

  await review().getByRole("group", { name: "Diff" }).focus();
  for (const key of "jjjk") await skein.page.keyboard.press(key);
  await expect(tools).toContainText("Turn 2");
  await skein.page.keyboard.press("c");
  await expect(editor()).toBeFocused();
  await expect(card("line 6")).toBeVisible();
  await skein.page.keyboard.press("Escape");
  await expect(card("line 6")).toBeHidden();
  await skein.page.keyboard.press("v");
  await expect(header("cart.ts").getByLabel("Viewed")).toBeChecked();
  await skein.page.keyboard.press("v");
});

test("another agent's findings can be kept, dropped and sent, and its review can fail or be cancelled", async () => {
  await skein.resize(1440, 900);
  const ask = async (...steps) => {
    skein.model.on(reviewRequest, steps);
    await press("Review with ZCode");
  };
  await ask(wait());
  await expect.poll(() => skein.model.lastRequest(reviewRequest)).toBeTruthy();
  await press("Cancel review");
  await ask(fail(400, "No such model"));
  await expect(review().getByRole("alert")).toContainText(/ZCode could not review this.*No such model/);

  const findings = [
    { path: "cart.ts", line: 6, comment: "A negative quantity lowers the total." },
    { path: "cart.ts", line: 1, comment: "This comment says nothing." },
    { path: "cart.ts", line: 41, comment: "Shipping is hard-coded." },
  ];
  await ask(say(`\`\`\`json\n${JSON.stringify({ summary: "Mostly sound.", findings })}\n\`\`\``));
  await expect(review()).toContainText("ZCode has 3 findings. Mostly sound.");
  await skein.look("findings");
  await skein.press("Drop", card("says nothing"));
  await skein.press("Send now", card("hard-coded"));
  await expect(card("hard-coded")).toBeHidden();
  await skein.press("Keep", card("negative"));
  await expect(skein.turnEnd(5)).toBeVisible();
  expect(skein.model.lastRequest("(found by ZCode)").text).not.toMatch(/negative|Mostly sound/);
  await expect(skein.button("Send 1 comment")).toBeVisible();
  await ask(say(JSON.stringify({ findings: [findings[1], findings[2]] })));
  await skein.press("3 comments");
  await skein.press("Remove", skein.page.getByRole("dialog").getByRole("listitem").filter({ hasText: "hard-coded" }));
  await skein.page.keyboard.press("Escape");
  await press("Drop all");
  await expect(card("says nothing")).toBeHidden();
  await ask(say(JSON.stringify({ findings: [{ path: "elsewhere.ts", comment: "Untested." }] })));
  await press("Keep all");
  await expect(skein.button("Send 2 comments")).toBeVisible();
  await press("Dismiss");
  await expect(review()).not.toContainText("ZCode has");
});

test("every kind of file is there, in the list and in the tree", async () => {
  await turn(6, "Change all sorts", () => {
    skein.git(folder, "mv", "old.txt", "new.txt");
    chmodSync(join(folder, "run.sh"), 0o755);
    writeFiles(folder, {
      ".gitattributes": "api.ts linguist-generated\n",
      "data.bin": Buffer.alloc(2000),
      "logo.png": png(96, [80, 80, 220]),
      "package-lock.json": "{}\n",
      "src/gen/api.ts": "export {};\n",
      "src/gen/bundle.js": "var a=1;".repeat(50_000),
      "src/rows.csv": Array.from({ length: 30_000 }, (_, n) => `row ${n};\n`).join(""),
    });
  });
  await skein.press("Review", skein.turnEnd(6));
  await press("File tree");
  await expect(review().getByLabel("Filter files")).toBeVisible();
  await skein.look("tree");
  await press("Fill the window");
  await press("Side by side");
  await expect(fileBox("logo.png")).toContainText(/Before · 48 × 48.*After · 96 × 96/);
  await toggle("data.bin").click();
  await expect(fileBox("data.bin")).toContainText("Binary file, 2");
  await skein.look("files");
  await expect(header("new.txt")).toContainText("old.txt → new.txt");
  await expect(header("run.sh")).toContainText("file → executable");

  const tree = review().getByRole("region", { name: "File tree" });
  await skein.press("gen", tree);
  await expect(tree).not.toContainText("bundle.js");
  await tree.getByLabel("Filter files").fill("ROWS");
  await skein.press(/rows.csv/, tree);
  const folded = { "package-lock.json": "generated", "src/gen/api.ts": "generated", "src/gen/bundle.js": "minified" };
  for (const [path, note] of Object.entries({ ...folded, "src/rows.csv": "large" })) {
    await expect(toggle(path)).toContainText(note);
    await expect(toggle(path)).toHaveAttribute("aria-expanded", "false");
  }
  await toggle("src/rows.csv").click();
  await expect(line("row 0;")).toBeVisible();
  await review()
    .locator("diffs-container")
    .first()
    .evaluate((box) => {
      let at = box;
      while (at.scrollHeight - at.clientHeight < 1e5) at = at.parentElement;
      at.scrollTop = at.scrollHeight;
    });
  await expect(line("row 19997;")).toBeVisible();
  await press("Next part");
  await expect(line("row 20000;")).toBeVisible();
  await skein.look("pages");
  await press("Previous part");
  await expect(line("row 0;")).toBeVisible();
  await skein.choose("Changes to show", "Whole thread");
  await tree.getByLabel("Filter files").fill("");
  await expect(review().locator("[data-diff-type=split]").first()).toBeVisible();
  await skein.look("split");
  const saved = join(skein.home.root, "saved.patch");
  await skein.app.evaluate(
    ({ session }, path) => void session.defaultSession.once("will-download", (_, item) => item.setSavePath(path)),
    saved,
  );
  await press("Save as patch");
  await expect.poll(() => textAt(saved)).toContain("+row 29999;");
  writeFiles(
    folder,
    Object.fromEntries(Array.from({ length: 90 }, (_, n) => [`z/${n + 10}.ts`, `// File ${n + 10}\n${rates}`])),
  );
  await press("Refresh");
  await tree.getByLabel("Filter files").fill("z/7");
  await skein.press(/73.ts/, tree);
  await expect(line("// File 73")).toBeInViewport();
  await expect(skein.button(/73.ts/, tree)).toHaveAttribute("aria-current", "true");
  await press("Show the conversation");
  await press("Close review");
  await expect(review()).toBeHidden();
});
