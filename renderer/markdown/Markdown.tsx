import { clsx } from "clsx";
import type { ReactNode } from "react";
import { lazyModule } from "../lazy.ts";

const parser = lazyModule(() => import("./Blocks.tsx"));
requestIdleCallback(parser.load);

interface MarkdownProps {
  text: string;
  streaming?: boolean;
  className?: string;
}

/** Shows plain text until the parser has loaded, so that the first words never wait for it. */
export function Markdown({ text, streaming = false, className = "text-md" }: MarkdownProps): ReactNode {
  const loaded = parser.useLoaded();
  return (
    <div className={clsx("markdown", className)}>
      {loaded ? <loaded.Blocks text={text} streaming={streaming} /> : <p className="whitespace-pre-wrap">{text}</p>}
    </div>
  );
}
