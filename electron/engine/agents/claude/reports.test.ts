import { expect, test } from "vitest";
import { Reports } from "./reports.ts";

// Claude Code sends these only when it is signed in with a plan, which the scripted model cannot stand in for.
test.each([
  [{ status: "rejected", overageStatus: "allowed", isUsingOverage: true }, true],
  [{ status: "allowed", isUsingOverage: false }, false],
  [{ status: "allowed_warning" }, false],
])("the rate limit %j is reported as paid usage: %s", (info, isPaidUsage) => {
  const events = [];
  new Reports({ emit: (event) => events.push(event) }, false).read({ type: "rate_limit_event", rate_limit_info: info });
  expect(events).toEqual([{ type: "billing", isPaidUsage }]);
});
