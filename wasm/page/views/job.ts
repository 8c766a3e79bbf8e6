// A view that starts long work, shows its progress, and can cancel it.

import { actionableAdvice } from "../advice";
import type { App } from "../app";
import { type Child, button, fill, html, isRepeatedClick } from "../dom";
import { Cancelled, Engine } from "../engine/client";
import type { Progress } from "../engine/operations";
import { type Input, inputOf, isSameInput } from "../state/input";
import type { Option, View } from "../state/workspace";
import { capitalised, counted, grouped, messageOf } from "../words";

export interface Job {
  /** Its name is also the verb on the button. */
  view: View;
  /** What the view is for, shown until there is a result. */
  introduction: string;
  /** What its progress counts. */
  unit: string;
  fields: Child[];
  /** The options in those fields. */
  options: Option[];
  /** What else the result depends on, besides the files and the setup. */
  selection?: () => readonly string[];
  run: (engine: Engine, input: Input) => Promise<Child[]>;
}

/** All that a result depends on. */
interface Question {
  input: Input;
  /** The options and the selection, as JSON. */
  fields: string;
}

export class JobView {
  readonly element: HTMLElement;
  private readonly start: HTMLElement;
  private readonly cancel = button("Cancel", this.onCancel.bind(this), { hidden: true });
  private readonly bar = html("progress", { hidden: true, "aria-label": "Progress" });
  private readonly status = html("span", { class: "status soft" });
  private readonly warning: HTMLElement;
  private readonly result = html("div", { class: "result" });
  private readonly engine = new Engine(this.onProgress.bind(this));
  /** The question that the result answers. */
  private shownFor: Question | undefined;
  /** The question that is being worked on. */
  private running: Question | undefined;
  private done = 0;

  constructor(
    private readonly app: App,
    private readonly job: Job,
  ) {
    const verb = capitalised(job.view);
    const outdated = `This result is out of date: the files, the setup or the fields above have changed. ${verb} again.`;
    this.start = html("button", { class: "primary" }, verb);
    this.warning = html("p", { class: "callout warn", role: "status", hidden: true }, outdated);
    const submit = (event: Event) => {
      event.preventDefault();
      if (!this.running || !this.isCurrent(this.running)) void this.run();
    };
    const controls = [this.start, ...job.fields, this.cancel, this.bar, this.status];
    const form = html("form", { class: "toolbar", submit }, ...controls);
    this.element = html("div", { class: "job" }, form, this.warning, this.result);
    app.openings.watch(this.clear.bind(this));
    app.workspace.watch(this.markIfOutdated.bind(this));
    app.hasDraft.watch(this.markIfOutdated.bind(this));
    app.started.watch((view) => {
      if (view === job.view) void this.run();
    });
  }

  private question(): Question {
    const workspace = this.app.workspace.value;
    const options = this.job.options.map((name) => workspace.options[name]?.trim() ?? "");
    return { input: inputOf(workspace), fields: JSON.stringify([options, this.job.selection?.()]) };
  }

  private isCurrent({ input, fields }: Question): boolean {
    const now = this.question();
    return fields === now.fields && isSameInput(input, now.input);
  }

  private clear(): void {
    this.engine.stop();
    this.shownFor = undefined;
    this.setRunning(undefined);
    fill(this.result, html("p", { class: "empty" }, this.job.introduction));
  }

  /** It takes the place of a run that is under way. */
  private async run(): Promise<void> {
    const asked = this.question();
    this.engine.stop();
    this.done = 0;
    this.setRunning(asked);
    const content = await this.job.run(this.engine, asked.input).catch(this.failure.bind(this));
    if (this.running !== asked) return;
    fill(this.result, ...content);
    this.shownFor = asked;
    this.engine.stop();
    this.setRunning(undefined);
  }

  private failure(error: unknown): Child[] {
    const isCancelled = error instanceof Cancelled;
    const cancelled = `Cancelled after ${counted(this.done, this.job.unit)}, with no result.`;
    const message = isCancelled ? cancelled : messageOf(error);
    const words = actionableAdvice(this.app, message, () => void this.run());
    return [
      html("div", { class: `callout ${isCancelled ? "warn" : "bad"}`, role: "alert" }, words),
    ];
  }

  private setRunning(question: Question | undefined): void {
    this.running = question;
    if (!question && document.activeElement === this.cancel) this.start.focus();
    this.cancel.hidden = this.bar.hidden = !question;
    this.bar.removeAttribute("value");
    this.result.ariaBusy = String(Boolean(question));
    fill(this.status);
    this.markIfOutdated();
  }

  private markIfOutdated(): void {
    const isOutdated =
      this.shownFor !== undefined && (this.app.hasDraft.value || !this.isCurrent(this.shownFor));
    this.warning.hidden = !isOutdated || this.running !== undefined;
    this.result.classList.toggle("is-stale", isOutdated || this.running !== undefined);
  }

  private onCancel(event: Event): void {
    if (!isRepeatedClick(event)) this.engine.stop();
  }

  private onProgress({ done, total }: Progress): void {
    const { unit } = this.job;
    this.done = done;
    if (total) this.bar.value = done / total;
    fill(
      this.status,
      total ? `${grouped(done)} of ${counted(total, unit)}` : `${counted(done, unit)} so far`,
    );
  }
}
