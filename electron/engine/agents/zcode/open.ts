import { MemoryLost, type SessionOptions } from "../agent.ts";
import type { Visitor } from "./folders.ts";
import { canFork, exportHistory, fork, readCursor, resume, writeCursor } from "./memory.ts";
import type { Lease } from "./pool.ts";
import { Session } from "./session.ts";
import type { Snapshot } from "./snapshot.ts";
import { passOnTrust } from "./trust.ts";

/** Takes over the lease, which ends with the session or with the error. */
export async function openSession(shared: Lease, options: SessionOptions): Promise<Session> {
  const { server, catalog } = shared;
  const { cwd } = options;
  const visitor: Visitor = { ...options };
  const release = (): void => {
    server.folders.leave(visitor);
    shared.release();
  };
  const lease = { ...shared, release };

  async function listen(opened: Snapshot): Promise<Session> {
    const { sessionId } = opened.session;
    server.folders.enter(Object.assign(visitor, { sessionId }));
    const session = new Session(lease, options, opened);
    await server.listen(sessionId, session);
    return session;
  }

  try {
    server.folders.enter(visitor);
    await Promise.all([catalog.supply(cwd), passOnTrust(server, options)]);
    if (!options.resume) return await listen(await catalog.createSession(cwd, options.wantsTitle));
    const given = readCursor(options.resume.cursor);
    if (options.resume.fork && !canFork(server, given, cwd)) {
      return await listen(await catalog.createSession(cwd, options.wantsTitle, await exportHistory(lease, given)));
    }
    const cursor = options.resume.fork ? await fork(lease, given, cwd) : given;
    if (cursor.cwd !== cwd) throw new MemoryLost("ZCode cannot resume a session in another folder.");
    return await lease.exclusive(cursor.sessionId, async () => {
      if (server.listeners.has(cursor.sessionId))
        throw new Error("This ZCode session is already open in another thread.");
      const session = await listen(await resume(lease, cursor));
      options.emit({ type: "cursor", cursor: writeCursor(cursor) });
      return session;
    });
  } catch (error) {
    release();
    throw error;
  }
}
