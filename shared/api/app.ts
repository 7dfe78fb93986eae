import { eventIterator, oc, type } from "@orpc/contract";
import { z } from "zod";
import type { OverviewEvent } from "../events.ts";
import { limits } from "../limits.ts";
import { type Settings, settingRanges } from "../settings.ts";
import { type Attachment, modes } from "../timeline.ts";
import { attachment } from "./schemas.ts";

export interface EngineInfo {
  pid: number;
  version: string;
  home: string;
  logFolder: string;
  /** Git's version, or null when git was not found. */
  git: string | null;
}

const within = ({ min, max }: { min: number; max: number }): z.ZodNumber => z.number().min(min).max(max);

const settings = z.object({
  theme: z.enum(["system", "light", "dark"]),
  defaultAgent: z.string(),
  defaultMode: z.enum(modes),
  followUp: z.enum(["agent", "queue", "steer"]),
  maxFileMegabytes: within(settingRanges.maxFileMegabytes),
  silenceSeconds: within(settingRanges.silenceSeconds),
  notifications: z.boolean(),
  editor: z.string().trim(),
  protocolLog: z.boolean(),
  checkForUpdates: z.boolean(),
}) satisfies z.ZodType<Settings>;

const imageData = z.base64().max(Math.ceil(limits.imageBytes / 3) * 4, "The image is larger than the limit of 5 MiB");

export const app = {
  info: oc.output(type<EngineInfo>()),
  overview: oc.output(eventIterator(type<OverviewEvent[]>())),
  settings: oc.output(type<Settings>()),
  updateSettings: oc.input(settings.partial()).output(type<Settings>()),
  addImage: oc.input(attachment.omit({ id: true }).extend({ base64: imageData })).output(type<Attachment>()),
  /** The image's bytes as base64. */
  readImage: oc.input(attachment.pick({ id: true })).output(type<string>()),
  /** Stops the engine and its agents. */
  quit: oc,
};
