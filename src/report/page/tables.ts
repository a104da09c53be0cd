import { counted } from "../../base/strings.ts";
import type { Section } from "../sections/section.ts";
import { type Child, card, el, fill } from "./dom.ts";

export function sectionCard(section: Section): HTMLElement {
  return card(section.title, "", sectionTable(section), ...section.footnotes.map((text) => el("p", "quiet", text)));
}

export function sectionTable({ head, rows }: Section): HTMLElement {
  const body = rows.map((row) =>
    el("tr", {}, ...row.map(({ text, tone = "" }, index) => el("td", `${head[index]?.align} ${tone}`, text))),
  );
  return table(
    head.map(({ text, align }) => el("th", align, text)),
    el("tbody", {}, ...body),
  );
}

function table(head: Child[], body: HTMLElement): HTMLElement {
  return el("div", "scroll", el("table", {}, el("thead", {}, el("tr", {}, ...head)), body));
}

const PAGE = 30;

/** A table that draws a page of rows at a time, so that ten thousand cost no more than thirty. */
export function pagedTable<Item>(
  noun: string,
  head: Child[],
  row: (item: Item) => HTMLElement,
): { element: HTMLElement; show(items: Item[]): void } {
  const body = el("tbody");
  const footer = el("p", { className: "footer quiet", ariaLive: "polite" });
  const show = (items: Item[], most: number = PAGE): void => {
    fill(body, ...items.slice(0, most).map(row));
    const more = el("button", { onclick: () => show(items, most * 3) }, "Show more");
    fill(
      footer,
      `${items.length > most ? `${most} of ` : ""}${counted(items.length, noun)}`,
      items.length > most && more,
    );
  };
  return { element: el("div", {}, table(head, body), footer), show };
}
