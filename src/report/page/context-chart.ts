import type { ArmSummary } from "../model.ts";
import { armName } from "../sections/arms.ts";
import { PART_NAMES, tokens } from "../sections/context.ts";
import { badge, type Child, card, el } from "./dom.ts";

/** One bar an arm, on one scale, divided as its context is. */
export function contextCard(arms: ArmSummary[]): Child {
  const longest = Math.max(0, ...arms.map(({ context }) => context?.per_turn.total ?? 0));
  if (longest === 0) return false;
  const rows = arms.map((arm, position) => {
    const parts = arm.context?.per_turn;
    const segments = PART_NAMES.map(([part, name]) =>
      el("i", {
        className: `part-${part}`,
        style: `width: ${(100 * (parts?.[part] ?? 0)) / longest}%`,
        title: `${name}: ${tokens(parts?.[part])}`,
      }),
    );
    const name = el("span", "name", badge(position), armName(arm));
    const caption = el("div", "caption", name, el("b", {}, tokens(parts?.total)));
    return el("div", "interval", caption, el("div", "parts", ...segments));
  });
  const legend = PART_NAMES.map(([part, name]) => el("span", "name", el("i", `swatch part-${part}`), name));
  const findings = arms.flatMap(({ context }) => context?.connectors ?? []).map(({ text }) => text);
  return card(
    "Where the context goes",
    ["Input tokens in a mean turn.", ...findings].join(" "),
    ...rows,
    el("div", "legend", ...legend),
  );
}
