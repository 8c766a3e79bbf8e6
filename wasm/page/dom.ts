// Builds elements. A string always becomes a text node, so no user's text is ever read as markup.

export type Child = Node | string | false | null | undefined;
type Attributes = Record<string, string | number | boolean | undefined | ((event: Event) => void)>;

export function html<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  return furnish(document.createElement(tag), attributes, children);
}

export function svg<Tag extends keyof SVGElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): SVGElementTagNameMap[Tag] {
  return furnish(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** A function listens for the event of its name. `false` and `undefined` leave an attribute out. */
function furnish<Made extends Element>(
  made: Made,
  attributes: Attributes,
  children: Child[],
): Made {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") made.addEventListener(name, value);
    else if (value === true) made.setAttribute(name, "");
    else if (value !== false && value !== undefined) made.setAttribute(name, String(value));
  }
  made.append(...children.filter(isShown));
  return made;
}

function isShown(child: Child): child is Node | string {
  return Boolean(child);
}

/** Replaces the children. The keyboard's focus moves to the new element with the same `data-key`. */
export function fill(parent: Element, ...children: Child[]): void {
  const focused = parent.contains(document.activeElement) ? document.activeElement : null;
  const key = focused?.getAttribute("data-key");
  parent.replaceChildren(...children.filter(isShown));
  if (!key) return;
  const heir = parent.querySelector<HTMLElement>(`[data-key="${CSS.escape(key)}"]`);
  (heir ?? parent.closest<HTMLElement>("[tabindex]"))?.focus({ preventScroll: true });
}

export function button(
  label: Child,
  click: () => void,
  attributes: Attributes = {},
): HTMLButtonElement {
  return html("button", { type: "button", click, ...attributes }, label);
}

/** The names whose condition is true, as the value of `class`. */
export function classes(always: string, sometimes: Record<string, boolean>): string {
  return [always, ...Object.keys(sometimes).filter((name) => sometimes[name])].join(" ");
}

/** A message in which names stand in backticks. */
export function prose(text: string): Child[] {
  return text.split(/`([^`]*)`/).map((part, index) => (index % 2 ? html("code", {}, part) : part));
}

export function download(name: string, text: string): void {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  html("a", { href, download: name }).click();
  URL.revokeObjectURL(href);
}
