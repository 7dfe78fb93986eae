import { delimiter, dirname, join } from "node:path";
import { bash, edit, read, say, think, wait, write } from "./support/script.ts";
import { expect, test } from "./support/window.ts";

const cart = `import type { Coupon, Item } from "./types.js";

export function subtotal(items: Item[]): number {
  let sum = 0;
  for (const item of items) sum += item.price;
  return sum;
}

export function total(items: Item[], coupon?: Coupon) {
  const sum = subtotal(items);
  if (!coupon) return sum;
  return sum - sum * coupon.rate;
}
`;

const cartTest = `import assert from "node:assert";
import test from "node:test";
import { total } from "./cart.ts";

test("counts each item's quantity", () => {
  const items = [{ price: 250, quantity: 3 }];
  assert.equal(total(items), 750);
});

test("rounds a discount to whole cents", () => {
  const items = [{ price: 999, quantity: 1 }];
  assert.equal(total(items, { rate: 0.15 }), 849);
});
`;

const answer = `Both bugs were in \`src/cart.ts\`:

- **Quantity was ignored**, so three of an item cost the same as one.
- **Discounts left fractions of a cent.** They are now rounded:

\`\`\`ts
return sum - Math.round(sum * coupon.rate);
\`\`\`

I added a test for each, and both pass.`;

test.skip(!process.env.SKEIN_SCREENS, "Set SKEIN_SCREENS to make the README's picture again");

test("the README's picture", async ({ skein, model }) => {
  const PATH = dirname(process.execPath) + delimiter + skein.home.env.PATH;
  const page = await skein.launch({ env: { PATH } });
  await skein.resize(1440, 900);
  await skein.addProject(
    skein.createRepository({ "package.json": '{ "type": "module" }\n', "src/cart.ts": cart }, "storefront"),
  );

  async function start(agent: string, prompt: string, mode: string, ...replies) {
    await skein.startThread(agent, model.on(prompt, ...replies), { mode });
  }

  await start("ZCode", "Explain the checkout flow", "Plan", [say("It starts in the cart.")]);
  await start("Claude Code", "Upgrade the payment SDK", "Edit", [bash("npm install payments@5")]);
  await start("ZCode", "Add search to the catalogue", "Edit", [say("First, the index."), wait()]);
  await start("Claude Code", "Translate the order emails", "Edit", [say("Starting."), wait()]);
  await expect(skein.timeline).toContainText("Starting.");
  await expect.poll(() => model.requests.some((r) => r.purpose === "title" && r.text.includes("Translate"))).toBe(true);
  model.title = "Fix the cart total";
  await start(
    "ZCode",
    "The cart total is wrong for more than one of an item, and with coupons. Fix it and add tests.",
    "Full access",
    [say("I'll look at how the total is computed."), read("src/cart.ts")],
    [
      think("The loop never multiplies by the quantity."),
      edit(
        "src/cart.ts",
        "for (const item of items) sum += item.price;",
        "for (const item of items) {\n    sum += item.price * item.quantity;\n  }",
      ),
    ],
    [edit("src/cart.ts", "sum * coupon.rate", "Math.round(sum * coupon.rate)")],
    [write("src/cart.test.ts", cartTest)],
    [bash("node --test | grep ✔")],
    [say(answer)],
  );
  await skein.turnEnd(1).getByRole("button", { name: "Review" }).click();
  await skein.timeline.getByRole("button", { name: /^Read 1 file/ }).click();
  await expect(page.getByRole("complementary").getByText("Math", { exact: true })).toBeVisible();
  await expect(skein.timeline).toContainText("exit 0");
  await expect(page.getByRole("heading", { name: model.title })).toBeVisible();
  await skein.composer.click();
  await expect(page.locator("body")).not.toContainText(skein.home.root);
  await page.screenshot({ path: join(import.meta.dirname, "../docs/images/skein.png") });
});
