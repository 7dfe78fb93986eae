import { relative } from "node:path";
import type { AgentProbe, SlashCommand } from "#shared/agents.ts";
import { fileList } from "#shared/errors.ts";
import type { AgentHost, Place, SessionOptions } from "../agent.ts";
import { oneAnswer, outsideProjects } from "../conversation.ts";
import { type Lease, ProcessPool } from "../process/pool.ts";
import { projectFiles } from "../project.ts";
import type { Dialect } from "./dialect.ts";
import { findLaunch } from "./launch.ts";
import type { Preset } from "./presets.ts";
import { Server } from "./server.ts";
import { Session } from "./session.ts";

/** Long enough for the thread that follows a status check or a restore to find the process still there. */
const lingerMs = 30_000;

/** An installed agent's processes and sessions. */
export class Runtime {
  readonly #host: AgentHost;
  readonly #preset: Preset;
  readonly #dialect: Dialect | undefined;
  readonly #pool: ProcessPool<Server>;
  /** The protocol lists commands only within a session, so these are the latest one's, by project. */
  readonly #commands = new Map<string, SlashCommand[]>();

  constructor(host: AgentHost, preset: Preset, dialect: Dialect | undefined) {
    this.#host = host;
    this.#preset = preset;
    this.#dialect = dialect;
    this.#pool = new ProcessPool(dialect ? lingerMs : 0);
  }

  /** Models are listed only with a session. It is opened outside any project, and gets no message. */
  async probe(found: AgentProbe): Promise<void> {
    const options = outsideProjects(this.#host.folder);
    const lease = await this.#acquire(options);
    found.version = (await lease.server.ready).agentInfo?.version ?? "unknown";
    const session = await this.#open(lease, options, true);
    found.models = await session.models().finally(() => session.close());
  }

  async commands(place: Place): Promise<SlashCommand[]> {
    if (!this.#dialect) return this.#commands.get(place.projectPath) ?? [];
    if (this.#refusal(place)) return [];
    const { server, release } = await this.#acquire({ ...place, env: {} });
    return (await server.companion?.commands(place.cwd).finally(release)) ?? [];
  }

  async open(options: SessionOptions): Promise<Session> {
    this.#checkTrust(options);
    const emit: SessionOptions["emit"] = (event) => {
      if (event.type === "state" && event.state.commands) this.#commands.set(options.projectPath, event.state.commands);
      options.emit(event);
    };
    return this.#open(await this.#acquire(options), { ...options, emit }, false);
  }

  generateText(prompt: string, model: string | null, signal?: AbortSignal): Promise<string> {
    const open = async (options: SessionOptions): Promise<Session> =>
      this.#open(await this.#acquire(options), options, true);
    return oneAnswer(open, { cwd: this.#host.folder, prompt, model, signal });
  }

  dispose(): Promise<void> {
    return this.#pool.dispose();
  }

  async #open(lease: Lease<Server>, options: SessionOptions, throwaway: boolean): Promise<Session> {
    const session = new Session(lease, options, () => throwaway || this.#checkTrust(options));
    await session.open(throwaway).catch(async (error: unknown) => {
      await session.close();
      throw lease.server.explain(error);
    });
    return session;
  }

  /** The protocol has no variables for a session, so without a dialect each session needs a process of its own. */
  async #acquire({ trusted, env }: Pick<SessionOptions, "trusted" | "env">): Promise<Lease<Server>> {
    const host = this.#host;
    const launch = await findLaunch(host, this.#preset);
    const accompany = await this.#dialect?.prepare(host, trusted);
    return this.#pool.acquire(accompany ? trusted : Symbol(), () => {
      const companion = accompany?.();
      return new Server(host, this.#preset.name, { ...launch, env: companion?.env ?? env, companion });
    });
  }

  #checkTrust(place: Place): void {
    const refusal = this.#refusal(place);
    if (refusal) throw new Error(refusal);
  }

  /** The protocol cannot turn off a project's settings, so the agent stays out of a folder that has some. */
  #refusal({ cwd, trusted }: Place): string | undefined {
    if (trusted) return undefined;
    const { name, program, trustFiles } = this.#preset;
    const advice = "Trust the project in its settings or with --trust, or choose another agent.";
    if (!program) return `Skein cannot know which of a project's files this agent would run. ${advice}`;
    const files = this.#dialect?.blockers(cwd) ?? projectFiles(cwd, ...trustFiles);
    if (files.length === 0) return undefined;
    return `${name} would act on these files of a project that is not trusted:${fileList(files.map((file) => relative(cwd, file)))}\n${advice}`;
  }
}
