import { basename, join } from "node:path";
import fg from "fast-glob";
import { writeFiles } from "../base/files.ts";
import { readTail } from "../base/read.ts";
import { readTask } from "../project/task.ts";
import type { StoredTrial } from "../record/record.ts";
import { render } from "../scaffold/render.ts";
import type { Access, Drafting } from "./model.ts";
import { MAX_PROPOSAL_BYTES } from "./proposal.ts";
import { budgetLeft, runStep, trialsSoFar } from "./trials.ts";

/** A file that the drafting agent wrote. */
export interface Written {
  key: string;
  json: string;
}

/** Among the agent's logs, which are saved while it works, so that not even a kill loses what is there. */
const DRAFTS = "agent/drafts";
/** The rest of the budget is for the trials with no tools. */
const EXPLORING_SHARE = 0.5;
const MAX_KNOWN_ASKS = 100;
const MAX_FILES = 500;

/** What the agent proposes. It runs only if no earlier command of this draft has left a proposal. */
export async function explore(drafting: Drafting, access: Access, count: number, asks: string[]): Promise<Written[]> {
  const saved = (): Written[] =>
    trialsSoFar(drafting, "explore")
      .map(writtenIn)
      .find((files) => files.length > 0) ?? [];
  const earlier = saved();
  if (earlier.length > 0) return earlier;
  const { app, cell, dir, study } = drafting;
  const reading = access.readOnly.get(cell.connector);
  const values = {
    apps: [app.name],
    count,
    folder: `/logs/${DRAFTS}`,
    command: cell.kind === "cli" && cell.commands[0],
    servers: cell.servers.length + cell.clientServers.length > 1,
    readOnly: reading !== undefined,
    reading: reading?.join(", "),
    asks: asks.slice(0, MAX_KNOWN_ASKS).map((ask) => ask.replace(/\s+/g, " ")),
  };
  writeFiles(dir, render("explore", "tasks/explore", values));
  await runStep(drafting, {
    name: "explore",
    tasks: [readTask(join(dir, "tasks/explore"), study.project.base, [])],
    connectors: [cell.connector],
    readOnly: access.readOnly,
    settings: { max_cost_usd: budgetLeft(drafting, EXPLORING_SHARE), max_retries: 0 },
  });
  return saved();
}

/** In the order of their names, with keys that are all different. No link is followed. */
function writtenIn({ dir }: StoredTrial): Written[] {
  const paths = fg.sync("**", { cwd: dir, followSymbolicLinks: false }).filter((path) => path.startsWith(`${DRAFTS}/`));
  const keys = new Set<string>();
  return paths
    .sort()
    .slice(0, MAX_FILES)
    .map((path) => {
      const words = basename(path, ".json")
        .toLowerCase()
        .match(/[a-z0-9]+/g) ?? ["task"];
      const stem = words.join("-").slice(0, 32).replace(/-$/, "");
      let key = stem;
      for (let count = 2; keys.has(key); count++) key = `${stem}-${count}`;
      keys.add(key);
      return { key, json: readTail(join(dir, path), MAX_PROPOSAL_BYTES + 1) ?? "" };
    });
}
