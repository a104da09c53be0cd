export type Child = Node | string | false | null | undefined;

type Properties<Tag extends keyof HTMLElementTagNameMap> = Partial<
  Omit<HTMLElementTagNameMap[Tag], "style" | "innerHTML" | "outerHTML">
> & { style?: string };

/** Strings become text nodes, and there is no other way into the page, so no one's text can become markup. */
export function el<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Properties<Tag> | string = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  Object.assign(element, typeof properties === "string" ? { className: properties } : properties);
  fill(element, ...children);
  return element;
}

export function fill(element: Element, ...children: Child[]): void {
  element.replaceChildren(...children.filter((child): child is Node | string => Boolean(child)));
}

export function card(title: string, subtitle: string, ...children: Child[]): HTMLElement {
  return el("section", "card", el("h3", {}, title), subtitle && el("p", "subtitle", subtitle), ...children);
}

/** Each choice is its value and its text. */
export function select(label: string, choices: [string, string][], onchange: () => void): HTMLSelectElement {
  return el("select", { ariaLabel: label, onchange }, ...choices.map(([value, text]) => el("option", { value }, text)));
}

export function search(label: string, oninput: () => void): HTMLInputElement {
  return el("input", { type: "search", placeholder: label, ariaLabel: label, oninput });
}

const COLOURS = 8;

/** An arm is known in every chart by a colour and, for those who cannot tell colours apart, a number. */
export function colourOf(position: number): string {
  return `--arm: var(--arm-${position % COLOURS});`;
}

export function badge(position: number): HTMLElement {
  return el("span", { className: "badge", style: colourOf(position), ariaHidden: "true" }, String(position + 1));
}
