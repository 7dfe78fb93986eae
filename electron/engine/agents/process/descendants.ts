export interface Family {
  /** A variable with a random name, set to 1, that the first process was given and that its descendants inherit. */
  marker: string;
  /** The first process, only while it is certain that no other has its id. */
  rootPid?: number;
  /** The members seen so far, as id and start time, which stay ours whatever becomes of their parents. */
  known: string[];
}

/**
 * Returns how many processes of the family are alive; with `graceMs`, after ending them, by force once that has passed.
 * The first process must lead a process group of its own.
 *
 * The watchdog runs this function from its source text, so it must use nothing from outside its own body.
 */
export async function sweep(family: Family, graceMs?: number): Promise<number> {
  const { readdirSync, readFileSync } = process.getBuiltinModule("node:fs");
  const { execFile } = process.getBuiltinModule("node:child_process");
  const { setTimeout: sleep } = process.getBuiltinModule("node:timers/promises");
  const { rootPid } = family;
  const assignment = `${family.marker}=1`;
  type Entry = { pid: number; parent: number; group: number; identity: string; isMarked(): boolean };

  function fromProc(name: string): Entry[] {
    // These come from memory. Reading them all in one go costs a fraction of what a thread pool's round trips do.
    function read(file: string): string {
      try {
        return readFileSync(`/proc/${name}/${file}`, "latin1");
      } catch {
        return "";
      }
    }
    const stat = /^\d+$/.test(name) ? read("stat") : "";
    // The name, in brackets, may hold anything.
    const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    if (!stat || fields[0] === "Z") return [];
    const isMarked = (): boolean => read("environ").includes(assignment);
    const [parent, group] = [Number(fields[1]), Number(fields[2])];
    return [{ pid: Number(name), parent, group, identity: `${name} ${fields[19]}`, isMarked }];
  }

  function fromPs(line: string): Entry[] {
    const [, pid, parent, group, started] = /^ *(\d+) +(\d+) +(\d+) +[^Z ]\S* +(.+? \d{4}) /.exec(line) ?? [];
    if (!pid) return [];
    const isMarked = (): boolean => line.includes(assignment);
    return [
      { pid: Number(pid), parent: Number(parent), group: Number(group), identity: `${pid} ${started}`, isMarked },
    ];
  }

  async function listAll(): Promise<Entry[]> {
    if (process.platform === "linux") return readdirSync("/proc").flatMap(fromProc);
    const args = ["-axEww", "-o", "pid=,ppid=,pgid=,stat=,lstart=,command="];
    const options = { maxBuffer: Infinity, env: { LC_ALL: "C" } };
    const listing = await new Promise<string>((resolve) =>
      execFile("/bin/ps", args, options, (_, out) => resolve(out)),
    );
    return listing.split("\n").flatMap(fromPs);
  }

  async function listMembers(rootGroup: number | undefined): Promise<Entry[]> {
    const all = await listAll();
    // An orphan passes to one of our own ancestors. Under any other parent the marker was merely copied, as by an
    // editor that opens a window with its caller's environment.
    const adopters = new Set([1, process.pid]);
    for (const pid of adopters) adopters.add(all.find((it) => it.pid === pid)?.parent ?? 1);
    const known = new Set(family.known);
    const members = new Set(
      all.filter(
        (it) => (adopters.has(it.parent) && it.isMarked()) || it.group === rootGroup || known.has(it.identity),
      ),
    );
    // One that dropped the marker is still known by its parent or by the leader of its process group.
    for (const { pid } of members) for (const it of all) if (it.parent === pid || it.group === pid) members.add(it);
    family.known = [...new Set([...family.known, ...[...members].map((it) => it.identity)])];
    return [...members];
  }

  let members = await listMembers(rootPid);
  if (graceMs === undefined) return members.length;
  const forceAt = Date.now() + graceMs;
  const asked = new Set<string>();
  // One that belongs to another user, as under sudo, cannot be ended, so the attempt has an end too.
  for (let delayMs = 10; members.length && Date.now() < forceAt + 5000; delayMs = Math.min(delayMs * 2, 200)) {
    const force = Date.now() >= forceAt;
    for (const { pid, identity } of members) {
      if (!force && asked.has(identity)) continue;
      asked.add(identity);
      try {
        process.kill(pid, force ? "SIGKILL" : "SIGTERM");
      } catch {
        // It has just gone, or is not ours to end.
      }
    }
    await sleep(delayMs);
    members = await listMembers(undefined);
  }
  return members.length;
}
