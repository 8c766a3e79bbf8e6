// A run that can be scrubbed through, with the store beside what each agent believes.

import type * as Json from "../../pkg/json";
import type { App } from "../app";
import { type Child, fill, html, prose } from "../dom";
import { type Moment, isFinished } from "../engine/moment";
import type { Script } from "../engine/sessions";
import { iconButton } from "../icons";
import type { Input } from "../state/input";
import type { ScriptStep } from "../state/workspace";
import { clock, counted, grouped, listed, named } from "../words";
import { agentCards } from "./agents";
import { type Choose, actorOf } from "./choices";
import { lanes, nameLength } from "./lanes";
import { storeCard } from "./store";

export class Player {
  readonly element = html("div", { class: "player", tabindex: -1, hidden: true });
  private readonly slider = html("input", { type: "range", min: 0, "aria-label": "Step" });
  private readonly counter = html("span", { class: "counter" });
  private readonly lanes = html("div", { class: "lanes", "aria-hidden": "true" });
  private readonly narration = html("div", { class: "narration", role: "status" });
  private readonly sides = html("div", { class: "sides" });
  private timeline: Json.Timeline = { steps: [], steps_left_out: 0, holdings: [] };
  private position = 0;
  /** Counts the questions to the engine, so that only the answer to the last is shown. */
  private asked = 0;

  /** `name` tells its run from those of other players. With `choose`, it offers the next steps. */
  constructor(
    private readonly app: App,
    private readonly name: string,
    tools: Child[],
    private readonly choose?: Choose,
  ) {
    const jump = (
      drawing: "start" | "back" | "forward" | "end",
      label: string,
      target: () => number,
    ) => iconButton(drawing, label, () => void this.seek(target()), "square");
    this.slider.addEventListener("input", () => void this.seek(this.slider.valueAsNumber));
    this.lanes.addEventListener("click", ({ clientX }) => {
      const track = this.lanes.querySelector(".track")?.getBoundingClientRect();
      if (!track || clientX < track.left) return;
      void this.seek(
        Math.round(((clientX - track.left) / track.width) * this.timeline.steps.length),
      );
    });
    const controls = html(
      "div",
      { class: "controls" },
      jump("start", "To the start", () => 0),
      jump("back", "One step back", () => this.position - 1),
      jump("forward", "One step on", () => this.position + 1),
      jump("end", "To the end", () => Infinity),
      this.counter,
      html("div", { class: "tools" }, ...tools),
    );
    const scrubber = html("div", { class: "scrubber" }, this.lanes, this.slider);
    this.element.append(
      html("div", { class: "card timeline" }, controls, scrubber, this.narration),
      this.sides,
    );
  }

  /** The steps up to the one that is shown, without what came of them. */
  get stepsSoFar(): ScriptStep[] {
    return this.timeline.steps.slice(0, this.position).map(scriptStepOf);
  }

  /** The step that follows so many, if there is one. */
  stepAfter(position: number): ScriptStep | undefined {
    const step = this.timeline.steps[position];
    return step && scriptStepOf(step);
  }

  /** Shows given steps at their end, and a simulated run at its first violation. */
  async open(input: Input, script: Script): Promise<Json.Timeline> {
    const asked = ++this.asked;
    const timeline = await this.app.engine.call("open", this.name, input, script);
    const position =
      "seed" in script
        ? timeline.steps.findIndex((step) => step.violates) + 1
        : timeline.steps.length;
    const moment = await this.app.engine.call("look", this.name, position);
    this.timeline = timeline;
    this.slider.max = String(timeline.steps.length);
    fill(this.lanes, ...lanes(timeline, moment.agents));
    this.element.style.setProperty("--name-length", String(nameLength(moment.agents)));
    this.moveTo(position);
    if (asked === this.asked) this.show(moment);
    return timeline;
  }

  async seek(target: number): Promise<void> {
    const asked = ++this.asked;
    this.moveTo(Math.max(0, Math.min(target, this.timeline.steps.length)));
    try {
      const moment = await this.app.engine.call("look", this.name, this.position);
      if (asked === this.asked) this.show(moment);
    } catch (error) {
      this.app.showError(error);
    }
  }

  private moveTo(position: number): void {
    const { steps, steps_left_out } = this.timeline;
    const millis = steps[position - 1]?.millis;
    this.position = position;
    this.slider.value = String(position);
    this.lanes.style.setProperty("--position", String(position / Math.max(steps.length, 1)));
    const parts = [
      `Step ${grouped(position)} of ${grouped(steps.length)}`,
      typeof millis === "number" && `at ${clock(millis)}`,
      steps_left_out > 0 && `${counted(steps_left_out, "later step")} not shown`,
    ];
    fill(this.counter, parts.filter(Boolean).join(" · "));
  }

  private show(moment: Moment): void {
    const step = this.timeline.steps[moment.position - 1];
    const violations = (step?.violates ?? []).map((property, index) =>
      html(
        "p",
        { class: "callout bad" },
        html("b", {}, `${property} is violated. `),
        step?.explanation[index],
      ),
    );
    const isStuck = !moment.finished && moment.choices.every((choice) => choice.fault);
    const left = moment.store.filter((it) => !isFinished(it)).map(({ task }) => task);
    fill(
      this.narration,
      step
        ? html(
            "p",
            {},
            html("b", {}, step.agent ?? `${actorOf(step)}:`),
            ` ${step.text || step.step}`,
          )
        : html("p", { class: "soft" }, "Nothing has happened yet."),
      ...violations,
      moment.finished && ending(this.timeline.steps.slice(0, moment.position)),
      isStuck &&
        html(
          "p",
          { class: "callout warn" },
          ...prose(`Nobody can take a step, and ${named(left, 8)} cannot finish.`),
        ),
    );
    fill(this.sides, agentCards(moment, step, this.choose), storeCard(moment, step));
    this.element.hidden = false;
  }
}

/** A run that finishes is no success if a property was violated on the way. */
function ending(steps: Json.Step[]): HTMLElement {
  const firstSteps = new Map<string, number>();
  for (const [index, { violates = [] }] of steps.entries())
    for (const name of violates) if (!firstSteps.has(name)) firstSteps.set(name, index + 1);
  if (firstSteps.size === 0) return html("p", { class: "callout good" }, "Every task is finished.");
  const violations = [...firstSteps].map(([name, step]) => `\`${name}\` at step ${grouped(step)}`);
  const text = `Every task is finished, but the run violated ${listed(violations)}.`;
  return html("p", { class: "callout warn" }, ...prose(text));
}

const EFFECT_FIELDS = new Set([
  "text",
  "writes",
  "runs",
  "sets",
  "refused",
  "violates",
  "fault",
  "explanation",
  "millis",
]);

export function scriptStepOf(step: Json.Step): ScriptStep {
  const fields = Object.entries(step).filter(([name]) => !EFFECT_FIELDS.has(name));
  return { ...Object.fromEntries(fields), step: step.step };
}
