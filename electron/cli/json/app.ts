import type { AgentStatus } from "#shared/agents.ts";
import type { EngineInfo } from "#shared/api/app.ts";
import type { ImportStatus } from "#shared/api/history.ts";
import type { DiagnosticsJson, ImportResultJson, SearchHitJson } from "#shared/json/app.ts";
import type { Hit } from "#shared/search.ts";

export function toDiagnosticsJson(info: EngineInfo, statuses: AgentStatus[]): DiagnosticsJson {
  return {
    jsonVersion: 1,
    engine: { pid: info.pid, version: info.version, home: info.home, logFolder: info.logFolder },
    git: info.git,
    agents: statuses.map(({ id, version, ready, problem, path, models }) => ({
      id,
      version,
      ready,
      problem,
      path,
      models: models.map((model) => model.id),
    })),
  };
}

export function toImportResultJson({ imported, updated, skipped }: ImportStatus): ImportResultJson {
  return { imported, updated, skipped };
}

export function toSearchHitJson({ thread, turn, excerpt }: Hit): SearchHitJson {
  return { thread, turn, excerpt };
}
