import { useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { api, orpc } from "../api/client.ts";
import { plural } from "../format.ts";
import { Button } from "../ui/Button.tsx";
import { Callout, ErrorNote, Spinner } from "../ui/Feedback.tsx";
import { Select } from "../ui/Select.tsx";
import { Group, Row } from "./layout.tsx";

const parts = [
  ["checkpointBytes", "Checkpoints"],
  ["worktreeBytes", "Worktrees"],
  ["archiveBytes", "Archives"],
] as const;

const ages = [90, 30, 7, 0].map((days) => ({ value: days, label: days ? `Older than ${days} days` : "Of any age" }));
const units = ["B", "KB", "MB", "GB", "TB"];

function formatBytes(bytes: number): string {
  const power = Math.floor(Math.log2(bytes || 1) / 10);
  return `${(bytes / 1024 ** power).toLocaleString("en", { maximumFractionDigits: 1 })} ${units[power]}`;
}

function Prune({ project, onPruned }: { project: string; onPruned(): void }): ReactNode {
  const [olderThanDays, setOlderThanDays] = useState(30);
  const [asking, setAsking] = useState(false);
  const prune = useMutation({
    mutationFn: () => api.projects.prune({ project, olderThanDays }),
    onSuccess() {
      setAsking(false);
      onPruned();
    },
  });
  const control = (
    <>
      <Select label="Checkpoints to prune" value={olderThanDays} options={ages} onChange={setOlderThanDays} />
      <Button disabled={asking} onClick={() => setAsking(true)}>
        Prune…
      </Button>
    </>
  );
  const doomed = olderThanDays ? `turns and restores older than ${olderThanDays} days` : "all turns and restores";
  return (
    <Row title="Prune checkpoints" help="Frees the disk that old turns take." control={control}>
      {asking && (
        <>
          <Callout tone="warning">
            This deletes the checkpoints of {doomed} for good. You can no longer see or restore those turns' changes, or
            undo those restores. Your files, the conversations and each thread's first and latest checkpoint stay.
          </Callout>
          <div className="flex justify-end gap-2">
            <Button autoFocus disabled={prune.isPending} onClick={() => setAsking(false)}>
              Cancel
            </Button>
            <Button variant="danger" busy={prune.isPending} onClick={() => prune.mutate()}>
              Delete checkpoints
            </Button>
          </div>
        </>
      )}
      {!asking && prune.data && (
        <output className="text-sm text-muted">
          {prune.data.checkpoints > 0
            ? `Deleted ${plural(prune.data.checkpoints, "checkpoint")}.`
            : "There was nothing to prune."}
        </output>
      )}
    </Row>
  );
}

export function Storage({ project }: { project: string }): ReactNode {
  const storage = useQuery(orpc.projects.storage.queryOptions({ input: { project }, gcTime: 0 }));
  return (
    <Group title="Disk">
      {storage.error ? (
        <div className="p-2.5">
          <ErrorNote error={storage.error} />
        </div>
      ) : (
        <dl className="grid grid-cols-3 divide-x">
          {parts.map(([key, label]) => (
            <div key={key} className="px-3.5 py-2.5">
              <dt className="text-sm text-muted">{label}</dt>
              <dd className="flex h-6 items-center text-lg font-medium tabular-nums">
                {storage.data ? formatBytes(storage.data[key]) : <Spinner className="text-faint" />}
              </dd>
            </div>
          ))}
        </dl>
      )}
      <Prune project={project} onPruned={() => storage.refetch()} />
    </Group>
  );
}
