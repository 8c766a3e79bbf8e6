// Runs flowlock off the page's thread, and answers calls in the order in which they come.

import init from "../../pkg/flowlock";
import { messageOf } from "../words";
import { type Progress, operations } from "./operations";

export type Operations = typeof operations;

export interface Call {
  module: WebAssembly.Module;
  name: keyof Operations;
  inputs: unknown[];
}

/** After a fatal error, the worker is of no further use. */
export type Reply =
  { result: unknown } | { error: string; isFatal: boolean } | { progress: Progress };

let ready: Promise<unknown> | undefined;

async function answer({ module, name, inputs }: Call): Promise<Reply> {
  try {
    await (ready ??= init({ module_or_path: module }));
  } catch (error) {
    return { error: `flowlock could not be loaded: ${messageOf(error)}`, isFatal: true };
  }
  try {
    return { result: (operations[name] as (...inputs: unknown[]) => unknown)(...inputs) };
  } catch (error) {
    if (error instanceof WebAssembly.RuntimeError || error instanceof RangeError) {
      const advice = "The browser may be out of memory: try a smaller case, or the command line.";
      return { error: `flowlock stopped short (${error.message}). ${advice}`, isFatal: true };
    }
    return { error: messageOf(error), isFatal: false };
  }
}

addEventListener("message", (event: MessageEvent<Call>) => {
  void answer(event.data).then((reply) => {
    postMessage(reply);
  });
});
