// The page's end of a worker.

import moduleUrl from "../../pkg/flowlock_bg.wasm?url";
import type { Progress } from "./operations";
import type { Operations, Call, Reply } from "./worker";
// Its script is part of the page's own, so that starting a worker needs no network.
import FlowlockWorker from "./worker?worker&inline";

export class Cancelled extends Error {}

interface Waiter {
  resolve: (result: unknown) => void;
  reject: (error: Error) => void;
}

const NOT_LOADED = "flowlock could not be loaded. Reload the page to try again.";

/** It is fetched and compiled once, and every worker gets it from here. */
const compiled: Promise<WebAssembly.Module> = fetch(moduleUrl).then(async (response) =>
  // Streaming is quicker, and needs a type that not every static host sends.
  response.headers.get("content-type") === "application/wasm"
    ? WebAssembly.compileStreaming(response)
    : WebAssembly.compile(await response.arrayBuffer()),
);

export class Engine {
  private worker: Worker | undefined;
  private readonly waiting: Waiter[] = [];

  constructor(private readonly onProgress?: (progress: Progress) => void) {}

  call<Name extends keyof Operations>(
    name: Name,
    ...inputs: Parameters<Operations[Name]>
  ): Promise<ReturnType<Operations[Name]>> {
    const worker = (this.worker ??= this.start());
    compiled.then(
      (module) => {
        worker.postMessage({ module, name, inputs } satisfies Call);
      },
      (cause: unknown) => {
        this.stop(new Error(NOT_LOADED, { cause }));
      },
    );
    const reply = new Promise((resolve, reject) => this.waiting.push({ resolve, reject }));
    return reply as Promise<ReturnType<Operations[Name]>>;
  }

  /** Ends the work at once, and gives its memory back. A later call starts another worker. */
  stop(reason: Error = new Cancelled()): void {
    this.worker?.terminate();
    this.worker = undefined;
    for (const { reject } of this.waiting.splice(0)) reject(reason);
  }

  private start(): Worker {
    const worker = new FlowlockWorker();
    worker.onerror = () => {
      this.stop(new Error(NOT_LOADED));
    };
    worker.onmessage = ({ data: reply }: MessageEvent<Reply>) => {
      if ("progress" in reply) this.onProgress?.(reply.progress);
      else if ("result" in reply) this.waiting.shift()?.resolve(reply.result);
      else if (reply.isFatal) this.stop(new Error(reply.error));
      else this.waiting.shift()?.reject(new Error(reply.error));
    };
    return worker;
  }
}
