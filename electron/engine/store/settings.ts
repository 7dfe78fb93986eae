import { z } from "zod";
import type { AgentProbe } from "#shared/agents.ts";
import { defaultSettings, type Settings } from "#shared/settings.ts";
import type { Database } from "./database.ts";
import { DocumentFormat } from "./documents.ts";
import { agentProbeSchema, settingsSchema } from "./schemas/settings.ts";

const settingsFormat = new DocumentFormat("settings", settingsSchema);
const anyObjectFormat = new DocumentFormat("settings", z.looseObject({}));
const agentProbeFormat = new DocumentFormat("settings", agentProbeSchema);
const select = "SELECT key AS rowKey, data FROM settings WHERE key = ?";

/** An invalid value falls back to its default, and the valid ones still apply. */
export function readSettings(db: Database): Settings {
  const [stored] = db.validDocuments(settingsFormat, select, "settings");
  if (stored) return { ...defaultSettings, ...stored };
  const entries = Object.entries(db.validDocuments(anyObjectFormat, select, "settings")[0] ?? {});
  const validEntries = entries.filter(([key, value]) => z.validate(settingsSchema, { [key]: value }));
  return { ...defaultSettings, ...Object.fromEntries(validEntries) };
}

export function writeSettings(db: Database, settings: Settings): void {
  writeRow(db, settingsFormat, "settings", settings);
}

export function readAgentProbe(db: Database, agent: string): AgentProbe | undefined {
  return db.validDocuments(agentProbeFormat, select, `agent:${agent}`)[0];
}

export function writeAgentProbe(db: Database, agent: string, probe: AgentProbe): void {
  writeRow(db, agentProbeFormat, `agent:${agent}`, probe);
}

/** A damaged row is kept under the key `damaged:<key>:<time>`. */
function writeRow<Value>(db: Database, format: DocumentFormat<Value>, key: string, value: Value): void {
  db.transaction(() => {
    if (db.validDocuments(format, select, key).length === 0)
      db.run("UPDATE settings SET key = ? WHERE key = ?", `damaged:${key}:${Date.now()}`, key);
    db.run("INSERT OR REPLACE INTO settings VALUES (?, ?)", key, JSON.stringify(value));
  });
}
