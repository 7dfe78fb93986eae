// Stores a sample of today's data format, which `store/formats.test.ts` makes every later version open.
// Run `node scripts/format-sample.ts` before a release that changes the format. Never change a released sample.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { createRouterClient } from "@orpc/server";
import Sqlite from "better-sqlite3";
import { gitIn, makeRepository } from "../e2e/support/command.ts";
import { createHome } from "../e2e/support/home.ts";
import { startModel } from "../e2e/support/model.ts";
import { bash, say, think } from "../e2e/support/script.ts";
import { definitions } from "../electron/engine/agents/registry.ts";
import { createLocalContext } from "../electron/engine/api/base.ts";
import { router } from "../electron/engine/api/router.ts";
import { findHome } from "../electron/engine/home.ts";
import { isWorking, startEngine, stopEngine } from "../electron/engine/lifecycle.ts";
import { enqueue } from "../electron/engine/store/queue.ts";
import { migrations } from "../electron/engine/store/migrations.ts";

function dump(path: string): string {
  const db = new Sqlite(path, { readonly: true });
  const schema = db.prepare("SELECT type, name, sql FROM sqlite_schema WHERE sql NOT NULL").all();
  const lines = ["PRAGMA foreign_keys = OFF", `PRAGMA user_version = ${migrations.length}`];
  for (const { name, sql } of schema.filter(({ type, name }) => type === "table" && name !== "sqlite_sequence")) {
    const values = db.pragma(`table_info(${name})`).map((column) => `quote("${column.name}")`);
    const rows = db.prepare(`SELECT concat_ws(', ', ${values}) FROM ${name}`).pluck().all();
    lines.push(sql, ...rows.map((row) => `INSERT INTO ${name} VALUES (${row})`));
  }
  // Triggers come last, so that loading the rows does not fire them.
  lines.push(...schema.filter(({ type }) => type !== "table").map(({ sql }) => sql));
  db.close();
  return lines.map((line) => `${line};\n`).join("");
}

const checkout = join(import.meta.dirname, "..");
const model = await startModel();
const home = createHome(model.url);
process.env = home.env;
const data = findHome();
mkdirSync(data.root);
const engine = await startEngine(data, home.env, definitions);
const api = createRouterClient(router, { context: createLocalContext(engine) });
async function idle(): Promise<void> {
  while (isWorking(engine)) await sleep(20);
}

const repo = makeRepository(home, "shop", { "cart.js": "total = 0\n" });
const { id: project } = await api.projects.add({ path: repo });
await api.app.updateSettings({ theme: "dark", defaultMode: "full" });
const commands = [
  "echo 'total = 1' > cart.js; echo key > secret; chmod 600 secret",
  "echo Notes > notes.md",
  "rm cart.js",
];
const [first, ...later] = commands.map((command, index) => ({
  text: model.on(`Step <${index + 1}>`, [think("Thinking."), bash(command)], [say(`Answer ${index + 1}.`)]),
}));
const { id: thread } = await api.threads.create({ project, agent: "claude", prompt: first });
await idle();
for (const prompt of later) await api.threads.send({ thread, prompt }).then(idle);
await api.checkpoints.restore({ thread, turn: 2 });
enqueue(engine.db, thread, { text: "Still waiting", images: [] });
await stopEngine(engine);

const folder = join(checkout, `electron/engine/store/testing/formats/${migrations.length}`);
mkdirSync(folder, { recursive: true });
const sql = dump(data.database).replaceAll(home.root, "<ROOT>").replaceAll(checkout, "<CHECKOUT>");
writeFileSync(join(folder, "database.sql"), sql);
gitIn(home, repo, "bundle", "create", "-q", join(folder, "repository.bundle"), "--glob=refs/*");
model.close();
home.remove();
