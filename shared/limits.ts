const KiB = 1024;
const MiB = 1024 * KiB;

/** Input past a limit is refused. Output past one is cut, and marked where it was cut. */
export const limits = {
  promptBytes: MiB,
  imageBytes: 5 * MiB,
  imagesPerPrompt: 10,
  protocolLineBytes: 128 * MiB,
  toolOutputBytes: 64 * KiB,
  terminalsPerThread: 12,
  terminalInputCharacters: 1_000_000,
  patchBytes: 256 * MiB,
} as const;

export const imageTypes = ["image/png", "image/jpeg", "image/gif", "image/webp"] as const;
