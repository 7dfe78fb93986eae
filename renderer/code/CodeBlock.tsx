import type { ReactNode } from "react";
import { lazyModule } from "../lazy.ts";
import { CopyButton } from "../ui/CopyButton.tsx";

const highlighter = lazyModule(() => import("./Highlighted.tsx"));

/** Longer code stays plain: an element for each of its tokens would cost frames. */
const highlightedCharacters = 30_000;

/** In pieces of a hundred lines, so that a delta lays out only the last. */
function PlainCode({ code }: { code: string }): ReactNode {
  return code.match(/(?:[^\n]*\n){100}|[^]+/g)?.map((piece, index) => (
    <span key={index} className="block contain-content">
      {piece}
    </span>
  ));
}

interface CodeBlockProps {
  code: string;
  language: string;
  /** Code that is still arriving stays plain, so that a delta changes one text node. */
  growing?: boolean;
}

export function CodeBlock({ code, language, growing }: CodeBlockProps): ReactNode {
  const loaded = highlighter.useLoaded();
  return (
    <div className="group/code relative rounded-lg border bg-panel">
      <pre className="px-3 py-2.5 text-[12px] leading-5 wrap-anywhere whitespace-pre-wrap">
        {loaded && !growing && code.length <= highlightedCharacters ? (
          <loaded.Highlighted code={code} language={language.toLowerCase()} />
        ) : (
          <PlainCode code={code} />
        )}
      </pre>
      <div className="absolute top-2 right-2 flex rounded-md bg-panel opacity-0 group-hover/code:opacity-100 focus-within:opacity-100">
        <CopyButton label="Copy code" text={code} />
      </div>
    </div>
  );
}
