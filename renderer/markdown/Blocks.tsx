import type { MarkedToken, Token, Tokens } from "marked";
import { memo, type ReactNode, useState } from "react";
import { shallow } from "zustand/shallow";
import { CodeBlock } from "../code/CodeBlock.tsx";
import { FileLink, withFileLinks } from "./FileLink.tsx";
import { LinkedThread } from "./linked-thread.ts";
import { nothingSettled, parseBlocks } from "./parse.ts";

// Tokens become React elements and never HTML, so no text of an agent's can become markup.

function decodeEntities(text: string): string {
  return text.replace(
    /&\w+;/g,
    (entity) => new DOMParser().parseFromString(`<p>${entity}`, "text/html").body.textContent,
  );
}

function link(href: string, content: ReactNode): ReactNode {
  if (!/^(https?|mailto):/i.test(href))
    return (
      <span title={href}>
        <FileLink target={href.replace(/^file:\/\//, "").replaceAll("%20", " ")}>{content}</FileLink>
      </span>
    );
  return (
    <a href={href} title={href} target="_blank" rel="noreferrer">
      <LinkedThread value={null}>{content}</LinkedThread>
    </a>
  );
}

// A table or a list is parsed anew while it grows, so its rows are told apart by their source.

const TableRow = memo(
  ({ cells }: { cells: Tokens.TableCell[] }) => (
    <tr>
      {cells.map(({ header, align, tokens }, index) => {
        const Cell = header ? "th" : "td";
        return (
          <Cell key={index} style={{ textAlign: align ?? "left" }}>
            {nodes(tokens)}
          </Cell>
        );
      })}
    </tr>
  ),
  (old, next) =>
    old.cells.length === next.cells.length && old.cells.every((cell, index) => isSame(cell, next.cells[index]!)),
);

const rowsPerPiece = 100;

/** A long table comes in pieces with columns of equal width, so that a new row lays out only the last. */
function Table({ header, rows }: Tokens.Table): ReactNode {
  const pieces = Math.ceil(rows.length / rowsPerPiece) || 1;
  return (
    <div className="overflow-x-auto rounded-lg border">
      {Array.from({ length: pieces }, (_, piece) => (
        <div key={piece} className={pieces > 1 ? "contain-content *:table-fixed" : undefined}>
          <table>
            {piece === 0 && (
              <thead>
                <TableRow cells={header} />
              </thead>
            )}
            <tbody>
              {rows.slice(piece * rowsPerPiece, (piece + 1) * rowsPerPiece).map((cells, index) => (
                <TableRow key={index} cells={cells} />
              ))}
            </tbody>
          </table>
        </div>
      ))}
    </div>
  );
}

/** Text with a bracket may be a link whose definition has only just come. */
function isSame(old: Tokens.TableCell | Tokens.ListItem, next: Tokens.TableCell | Tokens.ListItem): boolean {
  return old.text === next.text && !old.text.includes("]") && old.tokens[0]?.type === next.tokens[0]?.type;
}

const ListItem = memo(
  ({ item }: { item: Tokens.ListItem }) => <li>{nodes(item.tokens)}</li>,
  (old, next) => isSame(old.item, next.item),
);

function nodes(tokens: Token[], growing = false): ReactNode {
  return tokens.map((token, index) => (
    <Node key={index} token={token as MarkedToken} growing={growing && index === tokens.length - 1} />
  ));
}

const Node = memo(function Node({ token, growing }: { token: MarkedToken; growing: boolean }): ReactNode {
  switch (token.type) {
    case "space":
    case "def":
      return null;
    case "paragraph":
      return <p>{nodes(token.tokens)}</p>;
    case "heading": {
      const Heading = `h${Math.min(token.depth + 1, 6)}` as "h2";
      return <Heading>{nodes(token.tokens)}</Heading>;
    }
    case "code":
      return <CodeBlock code={token.text} language={token.lang?.split(/\s/)[0] ?? ""} growing={growing} />;
    case "blockquote":
      return <blockquote>{nodes(token.tokens)}</blockquote>;
    case "list": {
      const items = token.items.map((item, index) => <ListItem key={index} item={item} />);
      return token.ordered ? <ol start={Number(token.start)}>{items}</ol> : <ul>{items}</ul>;
    }
    case "checkbox":
      return <input type="checkbox" aria-label="Done" checked={token.checked} disabled />;
    case "table":
      return <Table {...token} />;
    case "hr":
    case "br":
      return <token.type />;
    case "strong":
    case "em":
    case "del":
      return <token.type>{nodes(token.tokens)}</token.type>;
    case "codespan":
      return (
        <FileLink target={token.text}>
          <code>{token.text}</code>
        </FileLink>
      );
    case "link":
      return link(token.href, nodes(token.tokens));
    case "image":
      return link(token.href, `Image: ${token.text || token.href}`);
    case "html":
      return token.block ? <p className="whitespace-pre-wrap">{token.raw}</p> : token.raw;
    case "text":
      return token.tokens ? nodes(token.tokens) : withFileLinks(decodeEntities(token.text));
    case "escape":
      return token.text;
  }
});

const blocksPerGroup = 40;

/** Blocks come in contained groups, so that React and the browser's painting can each skip a settled group whole. */
const Group = memo(
  ({ blocks, growing }: { blocks: Token[]; growing: boolean }) => (
    <div className="contain-content">{nodes(blocks, growing)}</div>
  ),
  (old, next) => old.growing === next.growing && shallow(old.blocks, next.blocks),
);

export function Blocks({ text, streaming }: { text: string; streaming: boolean }): ReactNode {
  const [parsed, setParsed] = useState(() => ({ text, streaming, ...parseBlocks(text, streaming, nothingSettled) }));
  if (parsed.text !== text || parsed.streaming !== streaming) {
    setParsed({ text, streaming, ...parseBlocks(text, streaming, parsed.settled) });
    return null;
  }
  const blocks = parsed.settled.blocks.concat(parsed.open);
  const groups = Math.ceil(blocks.length / blocksPerGroup);
  return Array.from({ length: groups }, (_, index) => (
    <Group
      key={index}
      blocks={blocks.slice(index * blocksPerGroup, (index + 1) * blocksPerGroup)}
      growing={streaming && index === groups - 1}
    />
  ));
}
