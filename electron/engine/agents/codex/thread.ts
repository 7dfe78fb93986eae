import { mkdirSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { type Message, MemoryLost, type SessionOptions, type TurnOptions } from "../agent.ts";
import { RpcError } from "../process/json-rpc.ts";
import { projectFolders, untrustedInstructions } from "../project.ts";
import { listSkills, readSettings, type Settings, type Skill } from "./catalog.ts";
import type { Server } from "./server.ts";

// How one of Codex's threads is opened, and the terms on which its turns run.

export interface Thread {
  id: string;
  skills: Skill[];
  defaults: { model: string; effort: string | null };
}

const opened = z.object({ thread: z.object({ id: z.string() }), model: z.string() });

export const rewindPoint = (threadId: string, turnId: string): string => `${threadId} ${turnId}`;

export async function openThread(server: Server, options: SessionOptions, textOnly: boolean): Promise<Thread> {
  const { cwd, resume } = options;
  const [settings, skills] = await Promise.all([readSettings(server), listSkills(server, cwd)]);
  const params = {
    cwd,
    sandbox: "read-only",
    approvalsReviewer: "user",
    config: { ...configFor(options), ...planProfile(server.folder), ...(textOnly && withoutTools(settings)) },
    developerInstructions: await untrustedInstructions(options, ["AGENTS.override.md", "AGENTS.md"]),
    ...(textOnly && { ephemeral: true, baseInstructions: "Answer the message, and say nothing else." }),
  };
  const [threadId, lastTurnId] = resume?.cursor.split(" ") ?? [];
  const method = !resume ? "thread/start" : resume.fork ? "thread/fork" : "thread/resume";
  const source = resume && { threadId, excludeTurns: true, ...(resume.fork && { lastTurnId }) };
  const answer = await server.request(method, { ...params, ...source }).catch((error: unknown) => {
    const isLost = resume && error instanceof RpcError && /invalid \w+ id|no rollout|not found/.test(error.message);
    throw isLost ? new MemoryLost(error.message) : error;
  });
  const { thread, model } = opened.parse(answer);
  return { id: thread.id, skills, defaults: { model, effort: settings.model_reasoning_effort ?? null } };
}

function configFor({ cwd, trusted, env }: SessionOptions): object {
  // Each folder needs its own word: without one, Codex follows the user's file, or writes "trusted" into it.
  const folders = [...projectFolders(cwd), ...projectFolders(realpathSync.native(cwd))];
  const trust = { trust_level: trusted ? "trusted" : "untrusted" };
  return {
    projects: Object.fromEntries(folders.map((folder) => [folder, trust])),
    "tools.update_plan.enabled": true,
    // It would add the servers that a skill names to the user's file.
    "features.skill_mcp_dependency_install": false,
    // A goal would start turn after turn, with no control to pause it.
    "features.goals": false,
    // What the model types into a terminal, such as an approved shell's, would not be asked about.
    "features.unified_exec_tty": false,
    ...Object.fromEntries(Object.entries(env).map(([name, value]) => [`shell_environment_policy.set.${name}`, value])),
  };
}

/** A command that one of the user's rules allows leaves the sandbox, unless that hides something from it. */
function planProfile(folder: string): object {
  const hidden = join(folder, "hidden");
  mkdirSync(hidden, { recursive: true });
  return { "permissions.skein-plan": { filesystem: { ":root": "read", [hidden]: "deny" } } };
}

function withoutTools(settings: Settings): object {
  const servers = Object.keys(settings.mcp_servers ?? {}).map((name) => [name, { enabled: false }]);
  const features = ["shell_tool", "view_image", "multi_agent", "apps", "plugins", "hooks"];
  return {
    mcp_servers: Object.fromEntries(servers),
    web_search: "disabled",
    "agents.enabled": false,
    ...Object.fromEntries(features.map((name) => [`features.${name}`, false])),
  };
}

/**
 * Outside plan mode Codex asks before every command and patch, and what is approved runs without a sandbox, which
 * would keep git from a linked worktree. It reads by commands too, so to plan it gets its read-only sandbox instead.
 */
export function turnParams({ defaults }: Thread, { model: chosen, effort, planning }: TurnOptions): object {
  const model = chosen ?? defaults.model;
  const level = effort ?? (model === defaults.model ? defaults.effort : null);
  return {
    approvalPolicy: planning ? "on-request" : "untrusted",
    ...(planning ? { permissions: "skein-plan" } : { sandboxPolicy: { type: "dangerFullAccess" } }),
    collaborationMode: {
      mode: planning ? "plan" : "default",
      settings: { model, reasoning_effort: level, developer_instructions: null },
    },
  };
}

export function toInput({ skills }: Thread, { text, images }: Message): object[] {
  const command = /^\/(\S+)/.exec(text)?.[1];
  const skill = skills.find(({ name }) => name === command);
  return [
    { type: "text", text: skill ? `$${text.slice(1)}` : text },
    ...(skill ? [{ type: "skill", name: skill.name, path: skill.path }] : []),
    ...images.map(({ path }) => ({ type: "localImage", path })),
  ];
}
