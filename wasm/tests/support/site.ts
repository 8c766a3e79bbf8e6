// A plain static host on the loopback interface. It puts the page under a sub-path.

import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { extname } from "node:path";

const PREFIX = "/any/sub/path/";
const TYPES: Record<string, string> = {
  ".css": "text/css",
  ".html": "text/html",
  ".js": "text/javascript",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
};

export interface Site {
  /** The page is here, and the JavaScript package in `pkg/` below it. */
  url: string;
  close: () => void;
}

export async function serve(): Promise<Site> {
  const server = createServer((request, response) => {
    const { pathname } = new URL(request.url ?? "", "http://localhost");
    const name = pathname.slice(PREFIX.length) || "index.html";
    const file = new URL(`../../${name.startsWith("pkg/") ? "" : "dist/"}${name}`, import.meta.url);
    if (!pathname.startsWith(PREFIX)) response.writeHead(404).end();
    else {
      readFile(file).then(
        (body) => response.writeHead(200, { "content-type": TYPES[extname(name)] }).end(body),
        () => response.writeHead(404).end(),
      );
    }
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  const { port } = server.address() as AddressInfo;
  return { url: `http://127.0.0.1:${port}${PREFIX}`, close: () => server.close() };
}
