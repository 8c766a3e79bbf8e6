// One message at a time, at the foot of the page. It stays until it is dismissed or replaced.

import type { App } from "../app";
import { button, classes, fill, html, prose } from "../dom";
import { icon } from "../icons";

export function notices(app: App): HTMLElement {
  const region = html("div", { class: "notices", "aria-live": "polite" });
  const dismiss = () => {
    app.notice.set(undefined);
  };
  app.notice.watch((notice) => {
    const act = () => {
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
          html("p", {}, ...prose(notice.text)),
          notice.action && button(notice.action.label, act, { class: "small" }),
          button(icon("bad"), dismiss, { class: "quiet square", "aria-label": "Dismiss" }),
        ),
    );
  });
  return region;
}
