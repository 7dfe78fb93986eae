import { findEditor, locate, openInEditor } from "../editor.ts";
import { closeTerminal, openTerminal } from "../terminals/tabs.ts";
import { usageByDay } from "../usage.ts";
import { api, onThread } from "./base.ts";

// Keys and sizes can still be on their way when a terminal closes, so one that is gone is no error.
export const terminals = {
  open: api.terminals.open.handler(onThread((thread, { action }) => openTerminal(thread, action))),
  read: api.terminals.read.handler(
    onThread((thread, { terminal, from }, signal) => thread.terminals.get(terminal)?.read(from, signal) ?? null),
  ),
  write: api.terminals.write.handler(
    onThread((thread, { terminal, text }) => thread.terminals.get(terminal)?.pty.write(text)),
  ),
  resize: api.terminals.resize.handler(
    onThread((thread, { terminal, cols, rows }) => thread.terminals.get(terminal)?.pty.resize(cols, rows)),
  ),
  close: api.terminals.close.handler(onThread((thread, { terminal }) => closeTerminal(thread, terminal))),
};

export const editor = {
  find: api.editor.find.handler(({ context }) => findEditor(context.engine)),
  canOpen: api.editor.canOpen.handler(onThread((thread, { path }) => locate(thread, path) !== null)),
  open: api.editor.open.handler(onThread((thread, { path, line }) => openInEditor(thread, path, line))),
};

export const usage = {
  byDay: api.usage.byDay.handler(({ context, input }) => usageByDay(context.engine.db, input.days)),
};
