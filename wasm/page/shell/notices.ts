// One message at a time, at the foot of the page. It stays until it is dismissed or replaced.

import { advice } from "../advice";
import type { App } from "../app";
import { button, classes, fill, html, isRepeatedClick } from "../dom";
import { icon } from "../icons";

export function notices(app: App): HTMLElement {
  const region = html("div", { class: "notices", "aria-live": "polite" });
  // The focus would be lost with the notice's buttons, so it goes back to where it came from.
  let origin: EventTarget | null = null;
  region.addEventListener("focusin", ({ relatedTarget }) => {
    if (!(relatedTarget instanceof Node && region.contains(relatedTarget))) origin = relatedTarget;
  });
  const dismiss = () => {
    app.notice.set(undefined);
    if (origin instanceof HTMLElement) origin.focus();
  };
  app.notice.watch((notice) => {
    const act = (event: Event) => {
      // The next notice may offer the opposite, in the same place.
      if (isRepeatedClick(event)) return;
      dismiss();
      notice?.action?.run();
    };
    fill(
      region,
      notice &&
        html(
          "div",
          {
            class: classes("notice", { "is-error": notice.isError === true }),
            role: notice.isError && "alert",
          },
          html("p", {}, ...advice(app, notice.text)),
          notice.action && button(notice.action.label, act, { class: "small" }),
          button(icon("bad"), dismiss, { class: "quiet square", "aria-label": "Dismiss" }),
        ),
    );
  });
  return region;
}
