// All the files in one archive, and back.

import { unzipSync, zipSync } from "fflate";
import { download } from "../dom";
import { TooLarge } from "../state/gzip";
import type { SourceFile } from "../state/workspace";

/** What macOS and Windows leave in an archive, and the entries of the folders themselves. */
const NOT_CONTENT = /^__MACOSX\/|(^|\/)(\.DS_Store|Thumbs\.db)$|\/$/;

export function downloadAll(files: readonly SourceFile[]): void {
  const encoder = new TextEncoder();
  const entries = files.map(({ name, text }) => [safePath(name), encoder.encode(text)] as const);
  download("flowlock.zip", new Uint8Array(zipSync(Object.fromEntries(entries))));
}

export async function unzip(archive: Blob, bytesMax: number): Promise<File[]> {
  let bytes = 0;
  const entries = unzipSync(new Uint8Array(await archive.arrayBuffer()), {
    filter({ name, originalSize }) {
      bytes += originalSize;
      if (bytes > bytesMax) throw new TooLarge();
      return !NOT_CONTENT.test(name);
    },
  });
  const files = Object.entries(entries);
  return files.map(([name, content]) => new File([new Uint8Array(content)], safePath(name)));
}

/** A name may come from someone else's link, and must not lead out of the archive's folder. */
function safePath(name: string): string {
  const parts = name.replaceAll(":", "-").split(/[\\/]/).filter(Boolean);
  return parts.map((part) => (/^\.+$/.test(part) ? "_" : part)).join("/");
}
