import { existsSync, mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { write } from "../../../e2e/support/script.ts";
import { sandbox } from "../git/testing/repo.ts";
import { textOf, useEngine } from "../testing/harness.ts";
import { decide } from "./policy.ts";

const t = useEngine();

test.each([
  { inPlace: false, trusted: true },
  { inPlace: true, trusted: false },
])(
  "in edit mode, Claude Code must ask to write another agent's settings or skein.json: %o",
  async ({ inPlace, trusted }) => {
    const project = await t.addProject();
    await t.api.projects.trust({ project: project.id, trusted });
    const paths = ["opencode.json", "skein.json", "packages/web/.codex/config.toml"];
    const prompt = t.model.on("Write settings", ...["notes.json", ...paths].map((path) => [write(path, "{}")]));
    const { id: thread, cwd } = await t.start(project, prompt, { mode: "edit", inPlace });
    for (const path of paths) {
      const { id, request } = await t.openRequest(thread);
      expect(request.call.files).toMatchObject([{ path: join(cwd, path) }]);
      await t.api.threads.answer({ thread, item: id, answer: { kind: "deny", reason: "Not this file" } });
    }
    await t.settled(thread);
    expect(textOf(cwd, "notes.json")).toBe("{}");
    expect(paths.filter((path) => existsSync(join(cwd, path)))).toEqual([]);
  },
);

test("a settings file is guarded under every name that reaches it, also against the grant for all edits", () => {
  const root = sandbox();
  for (const directory of [".opencode/plugin", "tools"]) mkdirSync(join(root, directory), { recursive: true });
  symlinkSync("config/absent.json", join(root, "opencode.json"));
  symlinkSync("../../tools", join(root, ".opencode/plugin/linked"));
  symlinkSync(".opencode", join(root, "alias"));
  const guarded = { names: ["opencode.json", ".opencode", "skein.json"], directories: [root] };
  const grants = ["Edit any file in this thread's folder"];
  const isAllowed = (path: string) =>
    decide(
      { kind: "edit", files: [{ path: join(root, path), hunks: "" }] },
      { mode: "edit", folder: root, grants, guarded },
    ) !== null;

  const settings = ["Skein.JSON", "skein.json. ", "skein.json::$DATA", "web/.opencode/a.js"];
  const linked = ["config/absent.json", "tools/a.js", "alias/plugin/a.js"];
  expect([...settings, ...linked].filter(isAllowed)).toEqual([]);
  const ordinary = ["my-skein.json", "skein.json.md", "config/other.json", "tools.js"];
  expect(ordinary.filter(isAllowed)).toEqual(ordinary);
});
