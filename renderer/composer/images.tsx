import { useQuery } from "@tanstack/react-query";
import { clsx } from "clsx";
import { X } from "lucide-react";
import type { ReactNode } from "react";
import { imageTypes, limits } from "#shared/limits.ts";
import type { Attachment } from "#shared/timeline.ts";
import { api, orpc } from "../api/client.ts";

/** Checks every file before it stores any. `attached` is how many the prompt has already. */
export async function storeImages(files: File[], attached: number): Promise<Attachment[]> {
  if (attached + files.length > limits.imagesPerPrompt)
    throw new Error(`A message can have up to ${limits.imagesPerPrompt} images.`);
  const checked = files.map((file) => {
    const mime = imageTypes.find((type) => type === file.type);
    if (!mime)
      throw new Error(`${file.name} is not a PNG, JPEG, GIF or WebP image. To point at a file of the project, type @.`);
    if (file.size > limits.imageBytes)
      throw new Error(`${file.name} is larger than the limit of ${limits.imageBytes / 2 ** 20} MiB.`);
    return { file, mime };
  });
  return Promise.all(
    checked.map(async ({ file, mime }) =>
      api.app.addImage({ name: file.name, mime, base64: new Uint8Array(await file.arrayBuffer()).toBase64() }),
    ),
  );
}

export function Thumbnail({ image, className }: { image: Attachment; className: string }): ReactNode {
  const { data } = useQuery(
    orpc.app.readImage.queryOptions({ input: { id: image.id }, staleTime: Infinity, gcTime: 30_000 }),
  );
  const src = data && `data:${image.mime};base64,${data}`;
  return (
    <img
      src={src}
      alt={image.name}
      title={image.name}
      className={clsx("min-w-10 overflow-hidden rounded-lg border bg-panel object-cover text-xs", className)}
    />
  );
}

export function Attachments({
  images,
  onChange,
}: {
  images: Attachment[];
  onChange(images: Attachment[]): void;
}): ReactNode {
  if (images.length === 0) return null;
  return (
    <div className="flex flex-wrap gap-2">
      {images.map((image) => (
        <div key={image.id} className="relative">
          <Thumbnail image={image} className="size-14" />
          <button
            type="button"
            aria-label={`Remove ${image.name}`}
            onClick={() => onChange(images.filter((other) => other !== image))}
            className="absolute -top-1.5 -right-1.5 rounded-full bg-ink p-0.5 text-canvas"
          >
            <X className="size-3" />
          </button>
        </div>
      ))}
    </div>
  );
}
