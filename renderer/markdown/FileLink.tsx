import { useQuery } from "@tanstack/react-query";
import { type ReactNode, use } from "react";
import { orpc } from "../api/client.ts";
import { openInEditor } from "../terminal/store.tsx";
import { LinkedThread } from "./linked-thread.ts";
import { type FilePlace, filePlace, longestPath } from "./paths.ts";

function CheckedLink({ thread, path, line, children }: FilePlace & { thread: string; children: ReactNode }): ReactNode {
  const { data: exists } = useQuery(orpc.editor.canOpen.queryOptions({ input: { thread, path }, gcTime: 0 }));
  if (!exists) return children;
  return (
    <a
      href="#editor"
      title={`Open ${path} in your editor${line ? `, at line ${line}` : ""}`}
      onClick={(event) => {
        event.preventDefault();
        openInEditor(thread, path, line);
      }}
    >
      {children}
    </a>
  );
}

/** A link if `target` names a file in the thread's folder, and otherwise just its children. */
export function FileLink({ target, children }: { target: string; children: ReactNode }): ReactNode {
  const thread = use(LinkedThread);
  const place = filePlace(target);
  if (!thread || !place) return children;
  return (
    <CheckedLink thread={thread} {...place}>
      <LinkedThread value={null}>{children}</LinkedThread>
    </CheckedLink>
  );
}

/** Prose in which the names of files are links. Text without any stays one node. */
export function withFileLinks(text: string): ReactNode {
  const pieces: ReactNode[] = [];
  let done = 0;
  for (const { 0: run, index } of text.matchAll(/[\w@+~./\\:#-]+/g)) {
    // Punctuation at the end is the sentence's.
    const word = run.length > longestPath ? "" : run.replace(/[.:]+$/, "");
    if (!/[./]/.test(word) || !filePlace(word)) continue;
    pieces.push(
      text.slice(done, index),
      <FileLink key={index} target={word}>
        {word}
      </FileLink>,
    );
    done = index + word.length;
  }
  return done > 0 ? [...pieces, text.slice(done)] : text;
}
