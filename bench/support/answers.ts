import { sourceText } from "./repositories.ts";

const table = (rows: number) =>
  `| Case | Before | After |\n|---|---|---|\n${Array.from({ length: rows }, (_, row) => `| \`case${row}\` | ${row * 7} ms | **${row * 3} ms** |\n`).join("")}`;

/** Prose, lists, code and tables in turn, cut at a section's end. */
export function markdownAnswer(length: number) {
  let text = "";
  for (let part = 1; text.length < length; part++) {
    text += `## Step ${part}\n\nThe **total** ignored each item's quantity, so \`cart${part}\` came out too low. `;
    text += "It now multiplies the price first, and rounds only once, at the very end of the sum.\n\n";
    text += `- Reads the price\n- Applies the *discount*\n\n\`\`\`ts\n${sourceText(part, 8)}\`\`\`\n\n${table(4)}\n`;
  }
  return text;
}

export const answers = {
  mixed: () => markdownAnswer(40_000),
  code: () => `\`\`\`ts\n${sourceText(1, 5000)}\`\`\`\n`,
  table: () => table(1000),
  chinese: () =>
    "购物车的总价没有计算商品数量，所以**结果偏低**。现在先乘以单价，最后再统一取整。"
      .repeat(10)
      .concat("\n\n")
      .repeat(100),
};
