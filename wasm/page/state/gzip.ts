// The browser's own gzip, with a limit on what a small input may grow into.

export class TooLarge extends Error {}

export async function gzip(plain: Blob): Promise<Uint8Array> {
  const packed = plain.stream().pipeThrough(new CompressionStream("gzip"));
  return new Uint8Array(await new Response(packed).arrayBuffer());
}

export async function gunzip(packed: Blob, bytesMax: number): Promise<Blob> {
  const chunks: BlobPart[] = [];
  let bytes = 0;
  const write = (chunk: Uint8Array<ArrayBuffer>) => {
    bytes += chunk.length;
    if (bytes > bytesMax) throw new TooLarge();
    chunks.push(chunk);
  };
  await packed
    .stream()
    .pipeThrough(new DecompressionStream("gzip"))
    .pipeTo(new WritableStream({ write }));
  return new Blob(chunks);
}
