import type { z } from "zod";
import type { Database } from "./database.ts";
import { DocumentFormat } from "./documents.ts";
import { projectSchema } from "./schemas/projects.ts";

export type ProjectRecord = z.infer<typeof projectSchema>;

const format = new DocumentFormat("projects", projectSchema);

export function readProjects(db: Database): ProjectRecord[] {
  return db.validDocuments(format, "SELECT id AS rowKey, data FROM projects ORDER BY rowid");
}

export function writeProject(db: Database, project: ProjectRecord): void {
  const sql = "INSERT INTO projects VALUES (?, ?) ON CONFLICT DO UPDATE SET data = excluded.data";
  db.run(sql, project.id, JSON.stringify(project));
}

export function deleteProject(db: Database, id: string): void {
  db.run("DELETE FROM projects WHERE id = ?", id);
}
