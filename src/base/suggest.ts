import { closest, distance } from "fastest-levenshtein";

/** The fix for a name that is not one of the choices. */
export function suggest(name: string, choices: Iterable<string>): string {
  const all = [...choices].sort();
  if (all.length === 0) return "There are none.";
  const near = closest(name.toLowerCase(), all);
  const guess = isNear(name, near) ? `Did you mean "${near}"? ` : "";
  const listed = all.length > 24 ? `${all.slice(0, 24).join(", ")} and ${all.length - 24} more` : all.join(", ");
  return `${guess}Choose one of: ${listed}.`;
}

/** Whether a name may be this choice, mistyped. */
export function isNear(name: string, choice: string): boolean {
  return distance(name.toLowerCase(), choice) <= Math.max(2, name.length / 3);
}
