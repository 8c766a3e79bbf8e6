// The manual's pages about the language, in a dialog. They are built into the page.

import { html } from "../dom";
import { type Linker, markdown } from "../markdown";
import { baseName } from "../state/paths";
import { showDialog } from "./dialog";

const PAGES = import.meta.glob<string>("../../../docs/{language,lifecycles}.md", {
  query: "?raw",
  import: "default",
  eager: true,
});

export function showLanguage(): void {
  const articles = new Map<string, HTMLElement>();
  const pages = Object.entries(PAGES).map(([path, text]) => [baseName(path), text] as const);
  for (const [name, text] of pages) {
    const link: Linker = (href, words) => {
      const [page = "", anchor] = href.split("#");
      if (page && !pages.some(([other]) => other === page)) return undefined;
      const click = (event: Event) => {
        // The address's fragment is for shared work.
        event.preventDefault();
        scrollToHeading(articles.get(page || name), anchor);
      };
      return html("a", { href: "./", click }, ...words);
    };
    articles.set(name, html("article", { class: "markdown" }, ...markdown(text, link)));
  }
  const body = html("div", { class: "manual", tabindex: 0, autofocus: true }, ...articles.values());
  showDialog("Language", body).classList.add("wide");
}

function scrollToHeading(article: HTMLElement | undefined, anchor: string | undefined): void {
  const headings = [...(article?.querySelectorAll("h2, h3, h4") ?? [])];
  (headings.find((it) => anchorOf(it.textContent) === anchor) ?? article)?.scrollIntoView();
}

/** As GitHub makes it, for which the manual's links are written. */
function anchorOf(heading: string): string {
  return heading
    .toLowerCase()
    .replace(/[^\w -]/g, "")
    .replaceAll(" ", "-");
}
