// A drawing that scrolls and zooms, with its tools above it, where they cover nothing.

import { type Child, button, download, fill, html } from "../dom";
import { iconButton } from "../icons";
import { type Size, scaleToFit } from "./elk";
import { standaloneSvg } from "./export";

/** At this scale the smallest text is 11 px. A drawing that would have to be smaller scrolls. */
const SCALE_MIN = 11 / 13;
const SCALE_MAX = 1.15;
const ZOOM_STEP = 1.25;
const ZOOM_RANGE = [0.1, 3] as const;
/** The canvas's padding and border, on both sides together. */
const MARGIN = 22;

export interface Drawing extends Size {
  element: SVGSVGElement;
}

export interface Picture {
  /** The name of a saved file. While it stays the same, so do the zoom and the scrolling. */
  name: string;
  /** It differs whenever the drawing would. */
  key: string;
  /** A string says why there is no drawing. */
  draw: (room: Size) => Promise<Drawing | string>;
}

export class Board {
  readonly element = html("div", { class: "board" });
  readonly tools: HTMLElement;
  private readonly canvas = html("div", { class: "canvas" });
  private readonly loading = html("p", { class: "loading", role: "status" }, "Loading flowlock…");
  private readonly error = html("p", { class: "callout bad", hidden: true });
  private readonly saveButton = button("Save as SVG", this.save.bind(this), { class: "small" });
  private picture: Picture | undefined;
  private shown: (Drawing & { name: string }) | undefined;
  /** The picture and the room for which the last drawing was begun. */
  private begunFor = "";
  private scale = 1;
  private isZoomed = false;

  constructor(
    private readonly onError: (error: unknown) => void,
    ...moreTools: Child[]
  ) {
    const zoom = (scale: () => number) => () => {
      this.isZoomed = true;
      this.zoomTo(scale());
    };
    const whole = () => Math.min(SCALE_MAX, scaleToFit(this.shown ?? this.room, this.room));
    this.saveButton.disabled = true;
    this.tools = html(
      "div",
      { class: "board-tools" },
      iconButton(
        "subtract",
        "Zoom out",
        zoom(() => this.scale / ZOOM_STEP),
        "square",
      ),
      iconButton(
        "add",
        "Zoom in",
        zoom(() => this.scale * ZOOM_STEP),
        "square",
      ),
      button("Fit", zoom(whole), { class: "small", title: "Show the whole drawing" }),
      this.saveButton,
      ...moreTools,
    );
    this.element.append(this.canvas, this.loading, this.error);
    new ResizeObserver(this.refresh.bind(this)).observe(this.canvas, { box: "border-box" });
  }

  show(picture: Picture): void {
    this.picture = picture;
    this.canvas.classList.remove("is-stale");
    this.error.hidden = true;
    this.refresh();
  }

  /** The last drawing stays, in grey. */
  showError(...message: Child[]): void {
    fill(this.error, ...message);
    this.canvas.classList.add("is-stale");
    this.error.hidden = false;
    this.loading.hidden = true;
  }

  private get room(): Size {
    const { offsetWidth, offsetHeight } = this.canvas;
    return { width: offsetWidth - MARGIN, height: offsetHeight - MARGIN };
  }

  private refresh(): void {
    this.redraw().catch((error: unknown) => {
      this.loading.hidden = true;
      this.onError(error);
    });
  }

  private async redraw(): Promise<void> {
    const { picture, room } = this;
    const purpose = JSON.stringify([picture?.key, room]);
    if (!picture || room.width <= 0 || purpose === this.begunFor) return;
    this.begunFor = purpose;
    fill(this.loading, "Drawing…");
    this.loading.hidden = false;
    this.shown?.element.classList.add("is-outdated");
    const drawing = await picture.draw(room);
    if (purpose !== this.begunFor) return;
    this.loading.hidden = true;
    this.saveButton.disabled = typeof drawing === "string";
    if (typeof drawing === "string") {
      this.shown = undefined;
      fill(this.canvas, html("p", { class: "empty" }, drawing));
      return;
    }
    const isAnother = picture.name !== this.shown?.name;
    this.shown = { ...drawing, name: picture.name };
    this.isZoomed &&= !isAnother;
    if (!this.isZoomed)
      this.scale = Math.max(SCALE_MIN, Math.min(SCALE_MAX, scaleToFit(drawing, room)));
    this.applyScale();
    fill(this.canvas, drawing.element);
    if (isAnother) this.scrollToStart();
  }

  /** What is in the middle stays there. */
  private zoomTo(scale: number): void {
    const { canvas } = this;
    const x = (canvas.scrollLeft + canvas.clientWidth / 2) / canvas.scrollWidth;
    const y = (canvas.scrollTop + canvas.clientHeight / 2) / canvas.scrollHeight;
    this.scale = Math.max(ZOOM_RANGE[0], Math.min(ZOOM_RANGE[1], scale));
    this.applyScale();
    canvas.scrollTo(
      x * canvas.scrollWidth - canvas.clientWidth / 2,
      y * canvas.scrollHeight - canvas.clientHeight / 2,
    );
  }

  private applyScale(): void {
    if (this.shown) this.shown.element.style.width = `${this.shown.width * this.scale}px`;
  }

  /** The corner of a large drawing may be empty. `scrollIntoView` would move a phone's page too. */
  private scrollToStart(): void {
    const start = this.canvas.querySelector(".start")?.getBoundingClientRect();
    const { x, y, width, height } = this.canvas.getBoundingClientRect();
    if (!start) return;
    const [left, top] = [start.x + start.width / 2 - x, start.y + start.height / 2 - y];
    this.canvas.scrollBy(left - width / 2, top - height / 2);
  }

  private save(): void {
    if (this.shown) download(`${this.shown.name}.svg`, standaloneSvg(this.shown));
  }
}

/** `marks` gives the meaning of each class. */
export function legend(marks: Record<string, string>): HTMLElement {
  const keys = Object.entries(marks).map(([mark, meaning]) => html("li", { class: mark }, meaning));
  return html("ul", { class: "legend", "aria-label": "Legend" }, ...keys);
}
