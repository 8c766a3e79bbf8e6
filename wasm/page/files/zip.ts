// All the files in one archive, and back.

import { unzipSync, zipSync } from "fflate";
import { download } from "../dom";
import { TooLarge } from "../state/gzip";
import type { SourceFile } from "../state/workspace";
import { namesInArchive } from "./project";

/** What macOS and Windows leave in an archive, and the entries of the folders themselves. */
const NOT_CONTENT = /^__MACOSX\/|(^|\/)(\.DS_Store|Thumbs\.db)$|\/$/;

export function downloadAll(files: readonly SourceFile[]): void {
  const encoder = new TextEncoder();
  const entries = files.map(({ name, text }) => [safePath(name), encoder.encode(text)] as const);
  download("flowlock.zip", new Uint8Array(zipSync(Object.fromEntries(entries))));
}

/** The archive's files that flowlock can use. The others are not unpacked. */
export async function unzip(archive: File, bytesMax: number): Promise<File[]> {
  if (archive.size > bytesMax) throw new TooLarge();
  const packed = new Uint8Array(await archive.arrayBuffer());
  const names = namesInArchive(archive.name, pathsIn(packed));
  let bytes = 0;
  const entries = unzipSync(packed, {
    filter({ name, originalSize }) {
      if (NOT_CONTENT.test(name) || !names.has(safePath(name))) return false;
      bytes += originalSize;
      if (bytes > bytesMax) throw new TooLarge();
      return true;
    },
  });
  return Object.entries(entries).map(
    ([name, content]) => new File([new Uint8Array(content)], names.get(safePath(name)) ?? name),
  );
}

function pathsIn(packed: Uint8Array): string[] {
  const paths: string[] = [];
  // fflate lists an archive only by offering each entry to a filter.
  unzipSync(packed, {
    filter({ name }) {
      if (!NOT_CONTENT.test(name)) paths.push(safePath(name));
      return false;
    },
  });
  return paths;
}

/** A name may come from someone else's link, and must not lead out of the archive's folder. */
function safePath(name: string): string {
  const parts = name.replaceAll(":", "-").split(/[\\/]/).filter(Boolean);
  return parts.map((part) => (/^\.+$/.test(part) ? "_" : part)).join("/");
}
