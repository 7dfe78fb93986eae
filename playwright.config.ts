import { defineConfig } from "@playwright/test";

export default defineConfig({
  testDir: "e2e",
  testMatch: "*.spec.ts",
  // The tests drive real programs. These limits only catch a hang; nothing asserts on time.
  timeout: 240_000,
  expect: { timeout: 60_000 },
  grepInvert: process.env.SKEIN_TEST_QUICK ? /@slow/ : undefined,
  workers: 1,
  forbidOnly: true,
  reporter: "list",
});
