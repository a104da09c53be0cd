import type { Subject } from "./model.ts";

export type Group<T> = [T, ...T[]];

export function groupBy<T>(items: T[], keyOf: (item: T) => string): Map<string, Group<T>> {
  const groups = new Map<string, Group<T>>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

export function groupsOf<T>(items: T[], keyOf: (item: T) => string): Group<T>[] {
  return [...groupBy(items, keyOf).values()];
}

export function distinct<T>(items: T[]): T[] {
  return [...new Set(items)];
}

export function subjectOf({ agent, model }: Subject): Subject {
  return { agent, model };
}

export function subjectName({ agent, model }: Subject): string {
  return model === null ? agent : `${agent} with ${model}`;
}

export function ofSubject<T extends Subject>(items: T[], { agent, model }: Subject): T[] {
  return items.filter((item) => item.agent === agent && item.model === model);
}

/** Harbor's two agents without a model: one runs the reference solution, and the other does nothing. */
export function comparesNothing({ agent }: Subject): boolean {
  return agent === "oracle" || agent === "nop";
}
