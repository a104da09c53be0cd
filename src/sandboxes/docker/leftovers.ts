import { spawn } from "node:child_process";
import { once } from "node:events";
import { execa } from "execa";
import { isAlive, ownerText, parseOwner } from "../../base/owner.ts";
import { docker } from "./engine.ts";

/** Every container, network and volume of ours has both labels, and nothing is removed but by one of them. */
const OWNER = "connector-evals.owner";
const SANDBOX = "connector-evals.sandbox";

/** Removes what has the label in $1. `rm --force` kills at once, so no stop timeout is waited out. */
const REMOVE = `
ids=$(docker ps --all --quiet --filter "label=$1") && [ "$ids" ] && docker rm --force --volumes $ids
for kind in network volume; do
  ids=$(docker $kind ls --quiet --filter "label=$1") && [ "$ids" ] && docker $kind rm $ids
done`;

export interface Cleanup {
  labels(sandbox: string): Record<string, string>;
  /** Lets a sandbox's removal go on beside other work, until `close`. */
  awaitLater(removal: Promise<void>): void;
  close(): Promise<void>;
}

/** Removes what dead runs left, and sees to it that this run leaves nothing, even when it is killed. */
export function startCleanup(): Cleanup {
  const owner = ownerText("/");
  // Its input ends when this process does.
  const reaper = spawn("sh", ["-c", `read -r _; ${REMOVE}`, "sh", `${OWNER}=${owner}`], {
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  const done = Promise.allSettled([once(reaper, "close"), removeAbandoned()]);
  const removals = new Set<Promise<unknown>>();
  return {
    labels: (sandbox) => ({ [OWNER]: owner, [SANDBOX]: sandbox }),
    awaitLater(removal) {
      const settled: Promise<unknown> = Promise.allSettled([removal]).then(() => removals.delete(settled));
      removals.add(settled);
    },
    async close() {
      await Promise.all(removals);
      reaper.stdin.destroy();
      await done;
    },
  };
}

export function removeSandbox(sandbox: string): Promise<void> {
  return remove(`${SANDBOX}=${sandbox}`);
}

async function removeAbandoned(): Promise<void> {
  const listings = [
    ["ps", "--all"],
    ["network", "ls"],
    ["volume", "ls"],
  ].map((list) => docker([...list, `--filter=label=${OWNER}`, `--format={{.Label "${OWNER}"}}`]));
  for (const owner of new Set((await Promise.all(listings)).join("\n").match(/\S+/g))) {
    if (!isAlive(parseOwner(owner, "/"))) await remove(`${OWNER}=${owner}`);
  }
}

/** What resists is tried again when the run ends, and at the next start. */
async function remove(label: string): Promise<void> {
  await execa("sh", ["-c", REMOVE, "sh", label], { stdio: "ignore", detached: true, reject: false });
}
