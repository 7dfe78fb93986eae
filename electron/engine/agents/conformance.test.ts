import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { backgroundCases } from "./testing/cases/background.ts";
import { conversationCases } from "./testing/cases/conversation.ts";
import { failureCases } from "./testing/cases/failures.ts";
import { memoryCases } from "./testing/cases/memory.ts";
import { projectCases } from "./testing/cases/project.ts";
import { requestCases } from "./testing/cases/requests.ts";
import { claudeTarget } from "./testing/claude.ts";
import { codexTarget } from "./testing/codex.ts";
import { type Bench, openThread, startBench, type Thread } from "./testing/harness.ts";
import { opencodeTarget } from "./testing/opencode.ts";
import type { DefineCase } from "./testing/target.ts";
import { zcodeTargets } from "./testing/zcode.ts";

// Holds the real agents to the contract of agent.ts. `-t "zcode 4.2.4"` runs one; SKEIN_TEST_LOG=1 prints its protocol.

const targets = [claudeTarget, ...zcodeTargets, codexTarget, opencodeTarget];
const groups = [backgroundCases, failureCases, memoryCases, conversationCases, requestCases, projectCases];

/** A quick run gives these agents every case, and the others a sample. */
const mainTargets = ["claude", "zcode 4.2.4"];
const sample =
  /stream in the order|an edit waits for approval|a stop ends it$|resumes after a restart|untrusted project/;

for (const target of targets) {
  describe(target.name, () => {
    let bench: Bench;
    let probe;
    let requestsByProbe;

    beforeAll(async () => {
      bench = await startBench(target.definition, target);
      probe = await bench.agent.probe();
      requestsByProbe = bench.model.requests.length;
    });
    afterAll(() => bench?.close());

    test("the probe finds the program and its models, with no turn and no key", () => {
      expect(probe).toMatchObject({ problem: null, version: expect.stringMatching(/^\d/), path: expect.any(String) });
      expect(probe.models.length).toBeGreaterThan(1);
      expect(requestsByProbe).toBe(0);
      expect(JSON.stringify(probe)).not.toContain("dummy");
    });

    const has = (trait) => target.definition.capabilities[trait] ?? !target.lacks?.includes(trait);
    const isSampled = process.env.SKEIN_TEST_QUICK && !mainTargets.includes(target.name);
    const defineCase: DefineCase = (name, run, needs) =>
      test.skipIf((needs && !has(needs)) || (isSampled && !sample.test(name))).concurrent(name, async ({ expect }) => {
        const threads: Thread[] = [];
        async function open({ files, agent = bench.agent, cwd = bench.project(files), ...options } = {}) {
          const thread = await openThread(agent, { cwd, ...options });
          threads.push(thread);
          return thread;
        }
        try {
          await run({ ...bench, expect, target, has, models: probe.models, open });
        } finally {
          await Promise.all(threads.map((thread) => thread.close()));
        }
        expect(threads.flatMap((thread) => thread.breaches)).toEqual([]);
      });
    for (const group of groups) group(defineCase);
  });
}
