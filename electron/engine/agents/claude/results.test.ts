import { expect, test } from "vitest";
import { addUsage } from "./results.ts";
import { paysListPrice } from "./state.ts";

// A real price needs Anthropic's own endpoint, which no test may reach.

const tokens = { inputTokens: 10, cacheReadInputTokens: 200, cacheCreationInputTokens: 3000, outputTokens: 4 };
const result = (costBasis) => ({ model_usage_since_last_result: { model: { ...tokens, costUSD: 0.25, costBasis } } });

test("a turn's results add up, with a cost only if every part has a real one", () => {
  const first = addUsage(undefined, result("list"), true);
  expect(addUsage(first, result("list"), true)).toEqual({
    inputTokens: 6420,
    cachedTokens: 400,
    outputTokens: 8,
    costUsd: 0.5,
  });
  expect(addUsage(addUsage(first, result("unknown"), true), result("list"), true).costUsd).toBeUndefined();
  expect(addUsage(undefined, result("list"), false).costUsd).toBeUndefined();
});

test("only an API key at Anthropic's own endpoint pays the list price", async () => {
  const pays = (account, { env = {}, settings = {} } = {}) =>
    paysListPrice({ init: { account }, control: { getSettings: async () => ({ effective: { env: settings } }) } }, env);
  const withKey = { apiProvider: "firstParty", apiKeySource: "ANTHROPIC_API_KEY" };
  const elsewhere = { ANTHROPIC_BASE_URL: "http://127.0.0.1:1" };
  expect(await pays(withKey)).toBe(true);
  expect(await pays({ apiProvider: "firstParty", subscriptionType: "max" })).toBe(false);
  expect(await pays(withKey, { env: elsewhere })).toBe(false);
  expect(await pays(withKey, { settings: elsewhere })).toBe(false);
});
