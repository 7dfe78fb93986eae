type Rule = string | Record<string, string>;
type Rules = Record<string, Rule>;

interface Config {
  mcp?: Record<string, unknown>;
  permission?: Rules;
  agent?: Record<string, { permission?: Rules }>;
}

interface BusEvent {
  type: string;
  properties: {
    sessionID?: string;
    permission?: string;
    tool?: { callID: string };
    info?: { parentID?: string; role?: string };
    part?: { type: string; tool?: string; state?: { metadata?: { sessionId?: string } } };
  };
}

/** What Skein leaves in a file for each session. */
export interface SessionFile {
  env: Record<string, string>;
  instructions?: string;
}

/**
 * Runs inside OpenCode, from its source text, so it can use nothing outside itself. It makes OpenCode ask, gives each
 * session its variables, and adds to the protocol's stream the events that OpenCode leaves out of it.
 */
function plugin(sessionsFolder: string): object {
  const { existsSync, readFileSync, rmSync } = process.getBuiltinModule("node:fs");
  const parents = new Map<string, string>();
  const askedCommands = new Set<string | undefined>();
  const builtIn =
    /^(bash|read|glob|grep|edit|write|apply_patch|lsp|web(fetch|search)|task|todowrite|question|skill|invalid|(list|read)_mcp_resource\w*)$/;
  let mcpPrefixes: string[] = [];

  function tell(event: object): void {
    const message = { jsonrpc: "2.0", method: "_skein/event", params: event };
    process.stdout.write(
      `${JSON.stringify(message, (key, value) => (/^response(Headers|Body)$/.test(key) ? undefined : value))}\n`,
    );
  }

  function sessionFile(id = ""): Partial<SessionFile> {
    const [parent, path] = [parents.get(id), `${sessionsFolder}/${id}.json`];
    return parent ? sessionFile(parent) : existsSync(path) ? JSON.parse(readFileSync(path, "utf8")) : {};
  }

  /** The last rule that matches wins, so every "allow" that could cover a change has to go. A "deny" stays. */
  function tighten(rules: Rules = {}): Rules {
    const harmless = /^(read|glob|grep|list|lsp|skill|task|todowrite|question|external_directory|doom_loop)$/;
    const asking = (rule: Rule): Rule =>
      typeof rule === "string"
        ? rule.replace("allow", "ask")
        : (Object.fromEntries(Object.entries(rule).map(([pattern, action]) => [pattern, asking(action)])) as Rule);
    const kept = Object.entries(rules).filter(([name, rule]) => name !== "*" || rule !== "allow");
    return Object.fromEntries(kept.map(([name, rule]) => [name, harmless.test(name) ? rule : asking(rule)]));
  }

  return {
    config(config: Config): void {
      mcpPrefixes = Object.keys(config.mcp ?? {}).map((name) => `${name.replace(/[^\w-]/g, "_")}_`);
      const own = tighten(config.permission);
      // These come first. Each has a "*", so that the user's rules of the same name do not replace them.
      const base = { "edit*": "ask", "bash*": "ask", "web*": "ask", "*_*": "ask" };
      config.permission = { ...base, ...own };
      for (const agent of Object.values(config.agent ?? {})) agent.permission = tighten(agent.permission);
    },
    event({ event: { type, properties } }: { event: BusEvent }): void {
      const { sessionID = "", permission, tool, info, part } = properties;
      if (type === "session.created" && info?.parentID) parents.set(sessionID, info.parentID);
      // A subagent of an earlier process can be taken up again.
      if (part?.tool === "task" && part.state?.metadata?.sessionId)
        parents.set(part.state.metadata.sessionId, sessionID);
      if (type === "permission.asked" && permission === "bash") askedCommands.add(tool?.callID);
      const isNews = part
        ? parents.has(sessionID) || part.type === "step-finish" || part.tool === "task"
        : /^(session\.(created|updated|status|error|compacted)|(permission|question)\.asked|todo\.updated)$/.test(
            type,
          ) || info?.role === "assistant";
      if (isNews) tell({ type, ...properties });
    },
    /** No rule makes a custom tool ask, so it waits here for a file that is empty or says why it may not run. */
    async "tool.execute.before"(call: { tool: string; sessionID: string }, { args }: { args: unknown }): Promise<void> {
      const asksItself = builtIn.test(call.tool) || mcpPrefixes.some((prefix) => call.tool.startsWith(prefix));
      const verdictFile = asksItself ? undefined : `${sessionsFolder}/${crypto.randomUUID()}.verdict`;
      tell({ type: "tool.called", ...call, args, verdictFile });
      if (!verdictFile) return;
      while (!existsSync(verdictFile)) {
        if (!sessionFile(call.sessionID).env) throw new Error("Nobody is there to approve this call.");
        await new Promise((resolve) => setTimeout(resolve, 50));
      }
      const refusal = readFileSync(verdictFile, "utf8");
      rmSync(verdictFile);
      if (refusal) throw new Error(refusal);
    },
    "shell.env"({ sessionID, callID }: { sessionID?: string; callID?: string }, { env }: { env: object }): void {
      // OpenCode does not ask about a line in which it finds no program, such as `> file`, and that empties the file.
      if (!askedCommands.delete(callID))
        throw new Error("This line runs no program, so it cannot be approved. Add one.");
      Object.assign(env, sessionFile(sessionID).env);
    },
    "experimental.chat.system.transform"(
      { sessionID }: { sessionID?: string },
      { system }: { system: string[] },
    ): void {
      const { instructions } = sessionFile(sessionID);
      if (instructions) system.push(instructions);
    },
  };
}

export function pluginSource(sessionsFolder: string): string {
  return `export default { id: "skein", server: async () => (${plugin})(${JSON.stringify(sessionsFolder)}) };\n`;
}
