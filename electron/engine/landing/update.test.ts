import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { strategies } from "#shared/landing.ts";
import { fail, say } from "../../../e2e/support/script.ts";
import { useEngine } from "../testing/harness.ts";
import { addThread, place, scene } from "./testing/scene.ts";

const it = useEngine();

test("an update keeps uncommitted work uncommitted, and spares the thread's ignored files", async () => {
  const { user, work } = await scene(it, { a: "a\n", b: "b\n", ".gitignore": "env\n" });
  work.write({ a: "edited\n", new: "new\n" });
  user.commit({ b: "1\n" }, "First");
  expect(await it.api.landing.update(work)).toMatchObject({ kind: "updated" });
  expect([work.log(), work.git("status", "--porcelain")]).toEqual([["First", "Start"], " M a\n?? new"]);
  expect(await it.api.landing.update(work)).toMatchObject({ kind: "nothing" });

  work.commit({ own: "own\n" }, "Own");
  work.write({ env: "secret\n" });
  user.commit({ b: "2\n", env: "example\n" }, "Second");
  await expect(it.api.landing.update(work)).rejects.toThrow("Move these away first:\n  env");
  rmSync(join(work.root, "env"));
  await it.api.landing.update(work);
  expect([work.log()[0], work.read("b"), work.git("status", "--porcelain")]).toEqual([
    "Merge branch 'main'",
    "2\n",
    " M a\n?? new",
  ]);
});

test.each(strategies)("a conflict changes nothing, and lands by %s once no marker is left", async (strategy) => {
  const { user, work } = await scene(it);
  work.commit({ a: "ours\n" }, "Own");
  user.commit({ a: "theirs\n", b: "moved\n" });
  const before = [user.state(), work.state()];
  const conflict = { kind: "conflict", files: ["a"] };
  expect(await work.land({ strategy })).toMatchObject(conflict);
  expect(await it.api.landing.update(work)).toMatchObject(conflict);
  expect([user.state(), work.state()]).toEqual(before);

  it.model.on("Resolve the conflicts with main in these files:\n\n- a", [say("I gave up.")]);
  await it.api.landing.resolve(work);
  expect(await it.settled(work.thread)).toMatchObject({ status: "completed", items: [{ text: "I gave up." }] });
  expect(work.read("a")).toMatch(/^<{7} .*\nours\n={7}\ntheirs\n>{7} /);
  expect(await work.land({ strategy })).toMatchObject(conflict);
  expect(await it.api.landing.commit(work)).toMatchObject(conflict);

  work.write({ a: "both\n" });
  user.commit({ later: "later\n" });
  expect(await work.land({ strategy })).toMatchObject({ kind: "landed" });
  expect([user.read("a"), user.read("b"), user.read("later")]).toEqual(["both\n", "moved\n", "later\n"]);
  expect([work.git("status", "--porcelain"), user.git("log", "-G<{7}", "--oneline")]).toEqual(["", ""]);
});

test("a conflict that has no markers does not land when the agent fails", async () => {
  const { user, work } = await scene(it, { image: "\0old" });
  work.write({ image: "\0ours" });
  user.commit({ image: "\0theirs" });
  it.model.on("in these files:\n\n- image", [fail(400, "No")]);
  await it.api.landing.resolve(work);
  expect(await it.settled(work.thread)).toMatchObject({ status: "failed" });
  expect(await work.land()).toMatchObject({ kind: "conflict", files: ["image"] });
  work.write({ image: "\0both" });
  expect(await work.land()).toMatchObject({ kind: "landed" });
});

test("what a sparse checkout or a submodule's checkout lacks stays on the base", async () => {
  const library = place(it, (await it.addProject()).root);
  const project = await it.addProject({ "in/a": "a\n", "out/b": "b\n" });
  const user = place(it, project.root);
  user.git("config", "--global", "protocol.file.allow", "always");
  user.git("submodule", "add", "-q", library.root, "sub");
  user.git("commit", "-qm", "Add the library");
  const work = await addThread(it, project.id);
  work.git("sparse-checkout", "set", "in");
  place(it, join(user.root, "sub")).commit({ newer: "1\n" });
  user.git("add", "sub");
  user.commit({ "out/b": "moved\n", "out/c": "c\n" });
  for (const content of ["1\n", "2\n"]) {
    work.write({ "in/a": content });
    await work.land();
    expect(user.git("diff", "--name-only", "main^", "main")).toBe("in/a");
  }
  expect([work.read("out/b"), work.git("status", "--porcelain")]).toEqual([null, " M sub"]);
});

test("a heading, a moved example and a file with another marker size are no leftover markers", async () => {
  const example = "<<<<<<< ours\n1\n=======\n2\n>>>>>>> theirs\n";
  const { work } = await scene(it, { old: example, ".gitattributes": "*.md conflict-marker-size=32\n" });
  rmSync(join(work.root, "old"));
  work.write({
    moved: example,
    README: "License\n=======\n",
    "guide.md": `See:\n${example}`,
    bad: "1\r\n>>>>>>> x\r\n",
  });
  expect((await it.api.landing.preview(work)).conflicts).toEqual(["bad"]);
});

test("going back past an update never takes the base's changes out of the base", async () => {
  const project = await it.addProject({ a: "a\n", b: "b\n" });
  const user = place(it, project.root);
  const { thread, root } = await it.threadWith(project, ["echo 1 > a"]);
  const work = place(it, root);
  const wouldLand = async () => (await it.api.landing.preview({ thread })).files.map(({ path }) => path);
  user.commit({ b: "moved\n" });
  await it.api.landing.update({ thread });
  const undone = await it.api.checkpoints.undo({ thread });
  expect([work.read("b"), await wouldLand()]).toEqual(["b\n", ["a"]]);
  await it.api.checkpoints.undo({ thread, id: undone.id });
  expect(await it.api.landing.preview({ thread })).toMatchObject({ behind: 0, files: [{ path: "a" }] });

  await it.api.checkpoints.restore({ thread, turn: 1 });
  await it.say(thread, it.running("echo 1 > c"));
  expect([work.read("b"), await wouldLand()]).toEqual(["b\n", ["a", "c"]]);
  await it.api.landing.land({ thread, message: "Landed" });
  expect([user.read("a"), user.read("b"), work.git("status", "--porcelain")]).toEqual(["1\n", "moved\n", ""]);
  await it.api.checkpoints.restore({ thread, turn: 2 });
  expect([work.read("b"), await wouldLand()]).toEqual(["b\n", []]);
});
