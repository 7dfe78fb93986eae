import { FitAddon } from "@xterm/addon-fit";
import { WebLinksAddon } from "@xterm/addon-web-links";
import { type ITheme, Terminal } from "@xterm/xterm";
import "@xterm/xterm/css/xterm.css";
import { api } from "../api/client.ts";
import { showError } from "../ui/toasts.ts";

interface Screen {
  /** Shows it in that box, until the returned function is called. */
  attach(box: HTMLElement): () => void;
  focus(): void;
}

/** xterm yields to the page only between writes. */
const writeCharacters = 8192;
const font = { fontFamily: '"JetBrains Mono Variable", ui-monospace, monospace', fontSize: 12 };
// xterm measures its cells once, so the font must be there first.
await document.fonts.load(`${font.fontSize}px ${font.fontFamily}`);

const dark = matchMedia("(prefers-color-scheme: dark)");

function theme(): ITheme {
  const pick = (inLight: string, inDark: string): string => (dark.matches ? inDark : inLight);
  const { backgroundColor: background, color: foreground } = getComputedStyle(document.body);
  return {
    background,
    foreground,
    cursor: foreground,
    cursorAccent: background,
    selectionBackground: pick("#4f4bd040", "#a5a4fb50"),
    red: pick("#c0262d", "#ff8f8c"),
    green: pick("#15733d", "#5fd08c"),
    yellow: pick("#975200", "#f0b553"),
    blue: pick("#2b59c3", "#82aaff"),
    magenta: pick("#8e3bb8", "#d5a0f5"),
    cyan: pick("#0b6e7f", "#62cfe0"),
  };
}

function createScreen(thread: string, terminal: string): Screen {
  const openLink = (_: MouseEvent, address: string): void => void window.open(address);
  const options = { ...font, lineHeight: 1.15, scrollback: 5000, minimumContrastRatio: 4.5 };
  const xterm = new Terminal({ ...options, theme: theme(), linkHandler: { activate: openLink } });
  const fitter = new FitAddon();
  const element = Object.assign(document.createElement("div"), { className: "h-full" });
  const recolour = (): void => void (xterm.options.theme = theme());
  /** Old output is drawn at the size it was written for, and the questions in it are not answered again. */
  let replaying = true;
  const fit = (): void => void (!replaying && element.isConnected && fitter.fit());

  xterm.loadAddon(fitter);
  xterm.loadAddon(new WebLinksAddon(openLink));
  dark.addEventListener("change", recolour);
  xterm.onResize(
    ({ cols, rows }) => replaying || api.terminals.resize({ thread, terminal, cols, rows }).catch(showError),
  );
  xterm.onData((text) => {
    if (!replaying || !text.startsWith("\x1b")) api.terminals.write({ thread, terminal, text }).catch(showError);
  });
  xterm.attachCustomKeyEventHandler((event) => {
    if (!event.ctrlKey || !event.shiftKey) return true;
    if (event.code === "KeyC" && event.type === "keydown" && xterm.hasSelection())
      navigator.clipboard.writeText(xterm.getSelection()).catch(showError);
    return event.code !== "KeyC" && event.code !== "KeyV";
  });

  async function follow(): Promise<void> {
    for (let from: number | undefined; ;) {
      const output = await api.terminals.read({ thread, terminal, from });
      if (!output) return;
      const { text } = output;
      if (replaying) xterm.resize(output.cols, output.rows);
      // Cancels an escape sequence that the gap may have cut short.
      if (output.skipped) xterm.write("\x18\x1b[0m\r\n");
      for (let at = 0; at < text.length; at += writeCharacters) xterm.write(text.slice(at, at + writeCharacters));
      await new Promise<void>((resolve) => xterm.write("", resolve));
      replaying = false;
      if (from === undefined) fit();
      from = output.end;
    }
  }

  // It fails when the thread has been deleted or the engine is gone, and both of those show elsewhere.
  void follow()
    .catch(() => {})
    .then(() => {
      screens.delete(terminal);
      dark.removeEventListener("change", recolour);
      xterm.dispose();
    });

  return {
    attach(box) {
      box.append(element);
      if (!xterm.element) xterm.open(element);
      const observer = new ResizeObserver(fit);
      observer.observe(box);
      return () => {
        observer.disconnect();
        element.remove();
      };
    },
    focus: () => xterm.focus(),
  };
}

/** A screen lives as long as its terminal, in view or not, so that switching tabs or threads redraws nothing. */
const screens = new Map<string, Screen>();

export function screenOf(thread: string, terminal: string): Screen {
  return screens.getOrInsertComputed(terminal, () => createScreen(thread, terminal));
}
