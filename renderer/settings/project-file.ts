import { useMutation, type UseMutationResult } from "@tanstack/react-query";
import type { ProjectFile } from "#shared/settings.ts";
import { api, orpc, queryClient } from "../api/client.ts";

export function useSaveProjectFile(project: string): UseMutationResult<void, Error, ProjectFile> {
  return useMutation({
    // One at a time, since each reads the file before it writes it.
    scope: { id: `skein.json ${project}` },
    async mutationFn(changes) {
      await api.projects.writeFile({ project, changes });
      const { readFile, trustFiles } = orpc.projects;
      await Promise.all(
        [readFile, trustFiles].map((query) => queryClient.invalidateQueries({ queryKey: query.key() })),
      );
    },
  });
}
