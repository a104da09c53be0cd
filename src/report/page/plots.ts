import type { Ratio } from "../model.ts";
import type { Entry } from "../sections/section.ts";
import { badge, colourOf, el } from "./dom.ts";
import { RATES, type Scale } from "./scales.ts";

type Interval = Omit<Ratio, "tasks">;

export interface Mark {
  position: number;
  name: string;
  interval: Interval | null;
  text: string;
  detail: Entry;
}

/** One row an arm: its value as a dot, on its interval. `reference` is where the baseline lies. */
export function intervalPlot(marks: Mark[], scale: Scale, reference?: number): HTMLElement {
  const rows = marks.map(({ position, name, interval, text, detail }) => {
    const track = el("div", { className: "track", style: colourOf(position) }, ...grid(scale, "left", reference));
    if (interval) {
      const dot = el("i", { className: "dot", style: `left: ${scale.place(interval.value)}%` });
      track.append(el("i", { className: "range", style: span(interval, scale, "left", "width") }), dot);
    }
    const figures = el("span", "figures", el("span", detail.tone ?? "quiet", detail.text), el("b", {}, text));
    return el("div", "interval", el("div", "caption", el("span", "name", badge(position), name), figures), track);
  });
  return el("div", "intervals filling", ...rows, axis(scale, "left"));
}

/** Cost across and pass rate up, with the rate's interval. Each mark's `x` is its cost. */
export function scatterPlot(marks: (Mark & { x: number; interval: Interval })[], costs: Scale): HTMLElement {
  const ranges = marks.map(({ position, x, interval }) => {
    const style = `${colourOf(position)} left: ${costs.place(x)}%; ${span(interval, RATES, "bottom", "height")}`;
    return el("i", { className: "range", style });
  });
  const points = marks.map(({ position, name, x, interval, text }) => {
    const style = `left: ${costs.place(x)}%; bottom: ${RATES.place(interval.value)}%`;
    return el("span", { className: "point", style, title: `${name}: ${text}` }, badge(position));
  });
  const field = el("div", "field", ...grid(RATES, "bottom"), ...grid(costs, "left"), ...ranges, ...points);
  const legend = marks.map(({ position, name, detail }) =>
    el("span", "name", badge(position), name, el("span", "quiet", detail.text)),
  );
  const plot = el("div", "scatter", axis(RATES, "bottom"), field, axis(costs, "left"));
  return el("div", "filling", plot, el("div", "legend", ...legend));
}

type Side = "left" | "bottom";

function span({ value, low, high }: Interval, scale: Scale, side: Side, size: string): string {
  const [from, to] = [scale.place(low ?? value), scale.place(high ?? value)];
  return `${side}: ${from}%; ${size}: ${to - from}%`;
}

function grid(scale: Scale, side: Side, reference?: number): HTMLElement[] {
  return scale.ticks.map((tick) => {
    const className = `rule from-${side} ${tick === reference ? "reference" : ""}`;
    return el("i", { className, style: `${side}: ${scale.place(tick)}%` });
  });
}

function axis(scale: Scale, side: Side): HTMLElement {
  const labels = scale.ticks.map((tick) => el("span", { style: `${side}: ${scale.place(tick)}%` }, scale.label(tick)));
  return el("div", { className: `axis from-${side}`, ariaHidden: "true" }, ...labels);
}
