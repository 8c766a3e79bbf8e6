// A view that starts long work, shows its progress, and can cancel it.

import type { App } from "../app";
import { type Child, fill, html, prose } from "../dom";
import { Cancelled, Engine } from "../engine/client";
import type { Progress } from "../engine/operations";
import { type Input, inputOf, isSameInput } from "../state/input";
import { counted, grouped, messageOf } from "../words";

export interface Job {
  verb: string;
  /** What the view is for, shown until there is a result. */
  introduction: string;
  /** What its progress counts. */
  unit: string;
  fields: Child[];
  /** What the result depends on, besides the files and the setup. */
  choices?: () => readonly string[];
  run: (engine: Engine, input: Input) => Promise<Child[]>;
}

export function jobView(app: App, job: Job): HTMLElement {
  const start = html("button", { class: "primary" }, job.verb);
  const bar = html("progress", { hidden: true, "aria-label": "Progress" });
  const status = html("span", { class: "status soft" });
  const stale = html(
    "p",
    { class: "callout warn", hidden: true },
    `The files or the setup have changed since. ${job.verb} again.`,
  );
  const result = html("div", { class: "result" }, html("p", { class: "empty" }, job.introduction));
  const question = () => ({
    input: inputOf(app.workspace.value),
    choices: JSON.stringify(job.choices?.()),
  });
  let [isRunning, done] = [false, 0];
  let shownFor: ReturnType<typeof question> | undefined;

  const engine = new Engine((progress: Progress) => {
    done = progress.done;
    if (progress.total) bar.value = done / progress.total;
    fill(status, progressText(progress, job.unit));
  });
  const markStaleness = () => {
    const now = question();
    stale.hidden =
      !shownFor || (isSameInput(shownFor.input, now.input) && shownFor.choices === now.choices);
  };
  const setRunning = (now: boolean) => {
    isRunning = now;
    fill(start, now ? "Cancel" : job.verb);
    start.classList.toggle("primary", !now);
    result.classList.toggle("is-stale", now);
    bar.hidden = !now;
    bar.removeAttribute("value");
    fill(status);
    markStaleness();
  };
  const run = async () => {
    const asked = question();
    [done, shownFor] = [0, undefined];
    setRunning(true);
    try {
      fill(result, ...(await job.run(engine, asked.input)));
      shownFor = asked;
    } catch (error) {
      fill(
        result,
        error instanceof Cancelled
          ? alert("warn", `Cancelled after ${counted(done, job.unit)}, with no result.`)
          : alert("bad", messageOf(error)),
      );
    }
    engine.stop();
    setRunning(false);
  };
  const submit = (event: Event) => {
    event.preventDefault();
    if (isRunning) engine.stop();
    else void run();
  };
  app.workspace.watch(markStaleness);
  return html(
    "div",
    { class: "job" },
    html("form", { class: "toolbar", submit }, start, ...job.fields, bar, status),
    stale,
    result,
  );
}

function progressText({ done, total }: Progress, unit: string): string {
  return total ? `${grouped(done)} of ${counted(total, unit)}` : `${counted(done, unit)} so far`;
}

function alert(tone: "warn" | "bad", text: string): HTMLElement {
  return html("p", { class: `callout ${tone}`, role: "alert" }, ...prose(text));
}
