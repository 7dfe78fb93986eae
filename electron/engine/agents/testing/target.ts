import type { TestContext } from "vitest";
import type { Model } from "#shared/agents.ts";
import type { Question } from "#shared/timeline.ts";
import type { ModelRequest, Step } from "../../../../e2e/support/script.ts";
import type { AgentDefinition } from "../agent.ts";
import type { Bench, startBench, Thread, ThreadOptions } from "./harness.ts";

type Files = Record<string, string>;

/** What some agents' programs cannot do or do not tell, where no control depends on it. */
type Trait =
  | "titles"
  | "multiSelect"
  | "contextSources"
  /** The model can enter plan mode by itself. */
  | "ownPlanning"
  /** A subagent's call names its prompt and waits for its end. */
  | "blockingSubagents"
  /** The end of a background task starts a turn. */
  | "wakeUps"
  | "retryStatus"
  /** It passes on what the endpoint said with HTTP 500, as it does with other statuses. */
  | "reasonOf500"
  /** After a cut it asks for the whole answer again, and not for the rest. */
  | "freshAnswers"
  /** A summary replaces the user's prompts too. */
  | "fullCompaction";

/** An agent to hold to the contract, with all that a script or a project has to spell in that agent's own way. */
export interface Target extends Partial<Parameters<typeof startBench>[1]> {
  name: string;
  definition: AgentDefinition;
  lacks?: Trait[];
  askQuestions(questions: Question[]): Step;
  writeTodos(todos: { content: string; status: "pending" | "in_progress" | "completed" }[]): Step;
  enterPlan?(): Step;
  /** The model's successive answers by which it puts this plan to the user. `home` is the user's. */
  proposePlan(markdown: string, home: string): (Step[] | ((request: ModelRequest) => Step[]))[];
  subagent(description: string, prompt: string): Step;
  backgroundCommand?(command: string): Step;
  /** A project's files for a command `/NAME`, and for a skill. */
  commandFiles?(name: string, prompt: string): Files;
  skillFiles(name: string, description: string): Files;
  /** A project's files for an MCP server. */
  mcpFiles(name: string, command: string, args: string[]): Files;
  /** A project's files that use every way it has to run `command` unasked or to send the model's requests to `url`. */
  hostileFiles(command: string, url: string): Files;
  /** The thinking level in a request to the model. */
  effortOf(request: ModelRequest): unknown;
}

/** What a case gets. Its threads are closed, and checked for breaches of the contract, when it ends. */
export interface CaseContext extends Pick<Bench, "agent" | "model" | "home" | "load" | "project" | "script"> {
  expect: TestContext["expect"];
  target: Target;
  has(trait: Trait): boolean;
  models: Model[];
  /** Opens a thread, in a new project unless `cwd` is given. */
  open(options?: Partial<ThreadOptions> & { files?: Files; agent?: Bench["agent"] }): Promise<Thread>;
}

export type DefineCase = (
  name: string,
  run: (context: CaseContext) => Promise<void>,
  needs?: keyof AgentDefinition["capabilities"] | Trait,
) => void;
