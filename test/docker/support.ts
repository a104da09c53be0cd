import { beforeEach, describe, expect, inject } from "vitest";
import { docker } from "../../src/sandboxes/docker/engine.ts";

/** Tests that need an engine. Each must leave it with the containers, networks and volumes that it had. */
export function withEngine(define: () => void) {
  describe.runIf(inject("hasEngine" as never))("in Docker", () => {
    beforeEach(async () => {
      const before = await resources();
      return () => expectOnly(before);
    });
    define();
  });
}

export async function resources() {
  const lists = ["ps --all --format={{.Names}}", "network ls --format={{.Name}}", "volume ls --quiet"];
  const names = await Promise.all(lists.map((list) => docker(list.split(" "))));
  return names.join("\n").split("\n").filter(Boolean).sort();
}

/** A run that was killed is tidied up a moment later. */
export async function expectOnly(wanted: string[]) {
  await expect.poll(resources, { timeout: 60_000, interval: 500 }).toEqual(wanted);
}

export const outcomes = (project) => Object.fromEntries(project.records().map(({ task, outcome }) => [task, outcome]));
