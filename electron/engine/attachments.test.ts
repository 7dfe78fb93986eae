import { existsSync, readFileSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { once } from "node:events";
import { expect, test } from "vitest";
import { writeItem } from "./store/items.ts";
import { useFakeEngine } from "./testing/fake-engine.ts";

const t = useFakeEngine();
const png = readFileSync(join(import.meta.dirname, "../../resources/icon.png"));
const images = {
  "image/png": png,
  "image/gif": Buffer.from("R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7", "base64"),
  "image/webp": Buffer.from("UklGRiIAAABXRUJQVlA4IBYAAAAwAQCdASoBAAEADsD+JaQAA3AAAAAA", "base64"),
  "image/jpeg": Buffer.from(
    "/9j/4AAQSkZJRgABAQEASABIAAD/2wBDAP//////////////////////////////////////////////////////////////////////////////////////wgALCAABAAEBAREA/8QAFBABAAAAAAAAAAAAAAAAAAAAAP/aAAgBAQABPxD/2Q==",
    "base64",
  ),
};

const addImage = (bytes = png) =>
  t.api.app.addImage({ name: "a.png", mime: "image/png", base64: bytes.toString("base64") });
const getPath = ({ id }) => join(t.engine.home.attachments, id);
const listExisting = (...attachments) => attachments.filter((attachment) => existsSync(getPath(attachment)));

test.each(Object.entries(images))(
  "%s is recognized by its content, and refused when truncated",
  async (mime, bytes) => {
    expect(await addImage(bytes)).toMatchObject({ mime });
    await expect(addImage(bytes.subarray(0, -3))).rejects.toThrow(
      "a.png is corrupt and cannot be attached: the file is truncated",
    );
  },
);

test("a file that is not an image, or has a changed byte, is refused with the cause", async () => {
  await expect(addImage(Buffer.from("Plain text"))).rejects.toThrow("no valid PNG, JPEG, GIF or WebP header");
  await expect(addImage(Buffer.from(png).fill(7, 500, 510))).rejects.toThrow("fails its checksum");
});

test("deleting a thread removes its images, except those of a fork, a queued message or a draft", async () => {
  const project = await t.addProject();
  const [draft, forked, sent, steered, queued, abandoned] = await Promise.all(
    Array.from({ length: 6 }, () => addImage()),
  );
  const { thread } = await t.createThread(project, "true");
  const send = (id, text, ...attached) => t.api.threads.send({ thread: id, prompt: { text, images: attached } });
  await send(thread, "Before the fork", forked);
  await t.waitForIdle(thread);
  const fork = await t.api.threads.fork({ thread, turn: 2 });
  await send(thread, "After the fork", sent, queued);
  const turn = await t.waitForIdle(thread);
  writeItem(t.engine.db, turn.id, { id: "steer", kind: "steer", prompt: { text: "", images: [steered] } });
  await send(
    fork.id,
    t.agent.addPrompt((_cwd, signal) => once(signal, "abort")),
  );
  await send(fork.id, "Queued", queued);
  await t.api.threads.stop({ thread: fork.id });
  for (const image of [abandoned, forked]) utimesSync(getPath(image), 0, 0);

  await t.api.threads.delete({ thread });
  expect(listExisting(draft, forked, sent, steered, queued, abandoned)).toEqual([draft, forked, queued]);
  await t.api.threads.delete({ thread: fork.id });
  expect(listExisting(draft, forked, queued)).toEqual([draft]);
});
