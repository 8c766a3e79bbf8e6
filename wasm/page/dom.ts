// Builds elements. A string always becomes a text node, so no user's text is ever read as markup.

export type Child = Node | string | false | null | undefined;
type Attributes = Record<string, string | number | boolean | undefined | ((event: Event) => void)>;

export function html<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  return populate(document.createElement(tag), attributes, children);
}

export function svg<Tag extends keyof SVGElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): SVGElementTagNameMap[Tag] {
  return populate(
    document.createElementNS("http://www.w3.org/2000/svg", tag),
    attributes,
    children,
  );
}

/** A function listens for the event of its name. `false` and `undefined` leave an attribute out. */
function populate<Target extends Element>(
  target: Target,
  attributes: Attributes,
  children: Child[],
): Target {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") target.addEventListener(name, value);
    else if (value === true) target.setAttribute(name, "");
    else if (value !== false && value !== undefined) target.setAttribute(name, String(value));
  }
  target.append(...children.filter(isShown));
  return target;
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
  const successor = parent.querySelector<HTMLElement>(`[data-key="${CSS.escape(key)}"]`);
  (successor ?? parent.closest<HTMLElement>("[tabindex]"))?.focus({ preventScroll: true });
}

export function button(
  label: Child,
  click: (event: Event) => void,
  attributes: Attributes = {},
): HTMLButtonElement {
  return html("button", { type: "button", click, ...attributes }, label);
}

/**
 * Whether a click is the second of a double click. The first may have put another button under the
 * pointer, so a button that does harm ignores it.
 */
export function isRepeatedClick(event: Event): boolean {
  return event instanceof MouseEvent && event.detail > 1;
}

/** A line of text that is being edited. Enter commits it, and Escape or leaving it gives up. */
export function inlineInput(
  attributes: Attributes,
  commit: (value: string) => void,
  cancel: (hasFocus: boolean) => void,
): HTMLInputElement {
  const input = html("input", { ...attributes, autocomplete: "off", spellcheck: "false" });
  input.addEventListener("blur", () => {
    // Removing a field that has the focus also blurs it, and the page must not change during that.
    queueMicrotask(() => {
      if (input.isConnected) cancel(false);
    });
  });
  input.addEventListener("keydown", (event) => {
    if (event.isComposing || (event.key !== "Enter" && event.key !== "Escape")) return;
    // Enter would reach whatever gets the focus next, and Escape would close a dialog.
    event.preventDefault();
    if (event.key === "Enter") commit(input.value.trim());
    else cancel(true);
  });
  return input;
}

/** The names whose condition is true, as the value of `class`. */
export function classes(always: string, sometimes: Record<string, boolean>): string {
  return [always, ...Object.keys(sometimes).filter((name) => sometimes[name])].join(" ");
}

/** A message in which names stand in backticks. */
export function prose(text: string): Child[] {
  return text.split(/`([^`]*)`/).map((part, index) => (index % 2 ? html("code", {}, part) : part));
}

export function download(name: string, content: BlobPart): void {
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  html("a", { href, download: name }).click();
  URL.revokeObjectURL(href);
}

/** If the browser denies the clipboard, `select` lets the user copy the text instead. */
export function copyButton(text: () => string, select: () => void, style: string): HTMLElement {
  const copy = async () => {
    try {
      await navigator.clipboard.writeText(text());
      element.textContent = "Copied";
    } catch {
      select();
      element.textContent = "Selected: copy it yourself";
    }
  };
  const element = button("Copy", () => void copy(), { class: style });
  return element;
}
