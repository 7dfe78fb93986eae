import { readFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { homeFolder } from "./locate.ts";

// The user's own ZCode settings, which are only ever read.

type Env = Record<string, string>;

/** A missing file reads as empty. The error quotes nothing from the file, which may hold keys. */
export function readConfig<Schema extends z.ZodType>(path: string, schema: Schema): z.output<Schema> {
  try {
    return schema.parse(JSON.parse(new TextDecoder().decode(readFileSync(path))));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return schema.parse({});
    throw new Error(`${path} cannot be read as ZCode settings. Mend or remove that file.`);
  }
}

const desktopSettings = z.object({
  dataBaseDir: z.string().optional().catch(undefined),
  zcodeInteractionBehavior: z.string().optional().catch(undefined),
});

function readDesktopSettings(env: Env): z.output<typeof desktopSettings> {
  return readConfig(join(homeFolder(env), ".zcode/v2/setting.json"), desktopSettings);
}

/** The desktop app lets the user move its data. */
export function desktopFile(env: Env, name: string): string {
  return join(env.ZCODE_DATA_BASE_DIR || readDesktopSettings(env).dataBaseDir || homeFolder(env), ".zcode/v2", name);
}

export function followUp(env: Env): "queue" | "steer" | undefined {
  const behavior = readDesktopSettings(env).zcodeInteractionBehavior;
  if (behavior === "guide") return "steer";
  return behavior === "queue" ? "queue" : undefined;
}
