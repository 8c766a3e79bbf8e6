// The page's end of a worker.

import type { Progress } from "./operations";
import type { Operations, Question, Reply } from "./worker";

export class Cancelled extends Error {}

interface Waiter {
  resolve: (result: unknown) => void;
  reject: (error: Error) => void;
}

export class Engine {
  private worker: Worker | undefined;
  private readonly waiting: Waiter[] = [];

  constructor(private readonly onProgress?: (progress: Progress) => void) {}

  call<Name extends keyof Operations>(
    name: Name,
    ...inputs: Parameters<Operations[Name]>
  ): Promise<ReturnType<Operations[Name]>> {
    this.worker ??= this.start();
    this.worker.postMessage({ name, inputs } satisfies Question);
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
    const worker = new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
    worker.onerror = () => {
      this.stop(new Error("flowlock could not be loaded. Reload the page to try again."));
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
