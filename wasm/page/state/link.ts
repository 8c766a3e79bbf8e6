// A workspace in the fragment of an address, which a browser sends to no server:
// `#v1.`, then JSON that is compressed with gzip and written in base64url.

import { TooLarge, gunzip, gzip } from "./gzip";
import { type Workspace, readWorkspace } from "./workspace";

const VERSION = "1";
const CHARACTERS_MAX = 256 << 10;
const UNPACKED_BYTES_MAX = 4 << 20;
const LIMITS = "a link holds up to 256 KiB, or 4 MiB unpacked";

export async function writeFragment(workspace: Workspace): Promise<string> {
  const json = new Blob([JSON.stringify(workspace)]);
  const bytes = Array.from(await gzip(json), (byte) => String.fromCharCode(byte));
  const base64url = btoa(bytes.join(""))
    .replaceAll("+", "-")
    .replaceAll("/", "_")
    .replaceAll("=", "");
  const fragment = `#v${VERSION}.${base64url}`;
  if (fragment.length > CHARACTERS_MAX || json.size > UNPACKED_BYTES_MAX) {
    throw new Error(`These files are too large to share: ${LIMITS}. Send the files instead.`);
  }
  return fragment;
}

export async function readFragment(fragment: string): Promise<Workspace> {
  const [, version, base64url = ""] = /^#v(\d{1,4})\.(.*)$/.exec(fragment) ?? [];
  if (version && version !== VERSION) {
    throw new Error(
      `This link is of version ${version}, and this playground reads version ${VERSION}.`,
    );
  }
  try {
    if (fragment.length > CHARACTERS_MAX) throw new TooLarge();
    const binary = atob(base64url.replaceAll("-", "+").replaceAll("_", "/"));
    const packed = new Blob([Uint8Array.from(binary, (character) => character.charCodeAt(0))]);
    const json = await gunzip(packed, UNPACKED_BYTES_MAX);
    return readWorkspace(JSON.parse(await json.text()));
  } catch (cause) {
    const fault =
      cause instanceof TooLarge
        ? `is too large: ${LIMITS}`
        : "is damaged: it may have been cut short";
    throw new Error(`This link ${fault}.`, { cause });
  }
}
