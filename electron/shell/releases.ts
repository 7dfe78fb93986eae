import { z } from "zod";

const timeoutMs = 30_000;

/** As GitHub's "latest release" has it. */
const release = z.object({ tag_name: z.string().regex(/^v?\d+\.\d+\.\d+$/), html_url: z.url({ protocol: /^https$/ }) });

/** Null if there is none, or if the answer cannot be had or read: being offline is no fault. */
export async function newerRelease(
  address: string,
  current: string,
): Promise<{ version: string; page: string } | null> {
  try {
    // Unlike Chromium's, Node's request names no system, language or version, and holds no cookie.
    const response = await fetch(address, {
      headers: { "user-agent": "Skein" },
      signal: AbortSignal.timeout(timeoutMs),
    });
    const { tag_name, html_url } = release.parse(await response.json());
    const version = tag_name.replace("v", "");
    return version.localeCompare(current, "en", { numeric: true }) > 0 ? { version, page: html_url } : null;
  } catch {
    return null;
  }
}
