// Markdown as elements. Only the library's lexer is used, so any HTML in the text stays text.

import { Lexer, type MarkedToken, type Token, type Tokens } from "marked";
import { type Child, html } from "./dom";
import { highlighted } from "./editor/wf";

/** Gives the element for a link, or nothing to leave its words as plain text. */
export type Linker = (href: string, words: Child[]) => HTMLElement | undefined;

const HEADINGS = ["h2", "h3", "h4"] as const;

export function markdown(text: string, link?: Linker): Child[] {
  return render(Lexer.lex(text), link);
}

function render(tokens: Token[], link?: Linker): Child[] {
  return (tokens as MarkedToken[]).flatMap((token): Child | Child[] => {
    const inner = () => render("tokens" in token ? (token.tokens ?? []) : [], link);
    switch (token.type) {
      case "heading":
        return html(HEADINGS[token.depth - 1] ?? "h4", {}, ...inner());
      case "paragraph":
        return html("p", {}, ...inner());
      case "list":
        return html(token.ordered ? "ol" : "ul", {}, ...render(token.items, link));
      case "list_item":
        return html("li", {}, ...inner());
      case "strong":
      case "em":
      case "blockquote":
        return html(token.type, {}, ...inner());
      case "hr":
      case "br":
        return html(token.type);
      case "code":
        return html("pre", {}, ...(isWf(token) ? highlighted(token.text) : [token.text]));
      case "codespan":
        return html("code", {}, token.text);
      case "table":
        return table(token, link);
      case "link":
        return link?.(token.href, inner()) ?? inner();
      case "text":
        return token.tokens ? inner() : token.text;
      case "escape":
        return token.text;
      case "space":
        return [];
      default:
        return token.raw;
    }
  });
}

function isWf({ lang = "" }: Tokens.Code): boolean {
  return /^(wf|flowlock)\b/.test(lang);
}

function table({ header, rows }: Tokens.Table, link?: Linker): HTMLElement {
  const row = (tag: "th" | "td", cells: Tokens.TableCell[]) =>
    html("tr", {}, ...cells.map(({ tokens }) => html(tag, {}, ...render(tokens, link))));
  const body = html("tbody", {}, ...rows.map((cells) => row("td", cells)));
  const whole = html("table", {}, html("thead", {}, row("th", header)), body);
  return html("div", { class: "scrolls" }, whole);
}
