import { useQuery } from "@tanstack/react-query";
import type { Comment, Lines, ReviewDiff, ReviewFile, ReviewState, Span } from "#shared/review.ts";
import { api, orpc, perform, queryClient } from "../api/client.ts";
import { useReview } from "./store.ts";

const pollMs = 500;
const blank: ReviewState = { comments: [], viewed: [], agentReview: null, hasBeenReviewed: false };
const keyOf = (thread: string): ReturnType<typeof orpc.review.state.queryKey> =>
  orpc.review.state.queryKey({ input: { thread } });

export function useReviewState(thread: string): ReviewState {
  const query = useQuery({
    ...orpc.review.state.queryOptions({ input: { thread } }),
    refetchInterval: ({ state }) => state.data?.agentReview?.status === "running" && pollMs,
    refetchIntervalInBackground: true,
  });
  return query.data ?? blank;
}

/** Runs a request, and then reads the review again. `expected` is shown at once. */
export async function change<Result>(
  thread: string,
  request: () => Promise<Result>,
  expected?: (state: ReviewState) => Partial<ReviewState>,
): Promise<Result> {
  const queryKey = keyOf(thread);
  if (expected) {
    void queryClient.cancelQueries({ queryKey }, { revert: false });
    queryClient.setQueryData<ReviewState>(queryKey, (old = blank) => ({ ...old, ...expected(old) }));
  }
  try {
    return await request();
  } finally {
    await queryClient.invalidateQueries({ queryKey });
  }
}

export function spanOf({ from, to, snapshot, firstTurn, lastTurn }: ReviewDiff): Span {
  return { from, to, snapshot, firstTurn, lastTurn };
}

export function setViewed(thread: string, version: string, viewed: boolean): void {
  const expected = (old: ReviewState): Partial<ReviewState> => ({
    viewed: viewed ? [...old.viewed, version] : old.viewed.filter((other) => other !== version),
  });
  perform(() => change(thread, () => api.review.setViewed({ thread, version, viewed }), expected));
}

/** A comment is stored from the start and with each keystroke, so that a half-typed one survives too. */
export function startComment(thread: string, span: Span, file: ReviewFile, lines: Omit<Lines, "path">): void {
  closeEditor(thread);
  perform(() =>
    change(thread, async () => {
      const { id } = await api.review.addComment({ thread, span, file, ...lines });
      useReview.setState({ editing: { id, oldText: "" } });
    }),
  );
}

export function editComment({ id, text }: Comment): void {
  useReview.setState({ editing: { id, oldText: text } });
}

export function writeComment(thread: string, id: number, text: string): void {
  const expected = ({ comments }: ReviewState): Partial<ReviewState> => ({
    comments: comments.map((old) => (old.id === id ? { ...old, text, suggested: false } : old)),
  });
  perform(() => change(thread, () => api.review.editComment({ thread, id, text }), expected));
}

export function removeComments(thread: string, ids: number[]): void {
  const expected = ({ comments }: ReviewState): Partial<ReviewState> => ({
    comments: comments.filter(({ id }) => !ids.includes(id)),
  });
  perform(() => change(thread, () => api.review.removeComments({ thread, ids }), expected));
}

export function keepComments(thread: string, ids: number[]): void {
  perform(() => change(thread, () => api.review.keepComments({ thread, ids })));
}

/** Comments that were left empty go with it. */
export function closeEditor(thread: string): void {
  useReview.setState({ editing: null });
  const { comments } = queryClient.getQueryData<ReviewState>(keyOf(thread)) ?? blank;
  const empty = comments.filter(({ text }) => !text.trim()).map(({ id }) => id);
  if (empty.length > 0) removeComments(thread, empty);
}
