interface Gate {
  writers: Set<Promise<unknown>>;
  deletion?: Promise<unknown>;
}

const gates = new Map<string, Gate>();

function gateOf(commonDir: string): Gate {
  return gates.getOrInsert(commonDir, { writers: new Set() });
}

/** For work that builds on objects which no ref holds yet. It waits for a deletion, never for other such work. */
export async function whileWritingObjects<T>(commonDir: string, work: () => Promise<T>): Promise<T> {
  const gate = gateOf(commonDir);
  while (gate.deletion) await gate.deletion;
  const running = work();
  gate.writers.add(running);
  return running.finally(() => gate.writers.delete(running));
}

export async function whileDeletingObjects(commonDir: string, work: () => Promise<void>): Promise<void> {
  const gate = gateOf(commonDir);
  // Writers are held back only once there are none, so one writer can wait for another without deadlock.
  while (gate.deletion || gate.writers.size > 0) await Promise.allSettled([gate.deletion, ...gate.writers]);
  const running = work();
  gate.deletion = running.catch(() => {}).finally(() => (gate.deletion = undefined));
  return running;
}
