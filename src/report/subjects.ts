import type { Subject } from "./model.ts";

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
