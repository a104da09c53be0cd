import { symlinkSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runToContinue } from "../../src/run/choose-run.ts";
import { claim } from "../../src/run/claim.ts";
import { tempDir } from "../support/project.ts";

const manifest = (commands, tasks = ["a", "b"], agents = ["codex"]) => ({
  name: "study",
  commands,
  finished_at: Object.values(commands).includes("unfinished") ? null : "then",
  sandbox: "local",
  arms: ["mcp"],
  agents,
  hashes: { tasks: Object.fromEntries(tasks.map((task) => [task, ""])) },
});
const RUNS = {
  unfinished: manifest({ mine: "unfinished" }),
  finished: manifest({ mine: "finished" }),
  "one task": manifest({ other: "finished" }, ["a"]),
  "one task, unfinished": manifest({ other: "unfinished" }, ["a"]),
  oracle: manifest({ other: "unfinished" }, ["a", "b"], ["oracle"]),
  "extended by another": manifest({ mine: "finished", other: "unfinished" }),
};

test.each([
  ["resume", ["unfinished"], "unfinished"],
  ["resume", ["finished"], undefined],
  ["resume", ["finished", "unfinished"], undefined],
  ["resume", ["one task", "oracle", "unfinished"], "unfinished"],
  ["resume", ["one task, unfinished", "finished"], "one task, unfinished"],
  ["resume", ["oracle"], undefined],
  ["resume", ["extended by another"], undefined],
  ["fresh", ["unfinished"], undefined],
  ["extend", ["oracle", "finished"], "finished"],
  ["extend", ["one task", "finished"], "finished"],
  ["extend", ["one task"], "one task"],
  ["extend", ["oracle"], "oracle"],
])("%s, after the runs %j (newest first), goes on with %s", (mode, earlier, chosen) => {
  const runs = earlier.map((dir) => ({ dir, manifest: RUNS[dir] }));
  expect(runToContinue(runs, RUNS.unfinished, "mine", mode)?.dir).toBe(chosen);
});

test("there must be a run to extend", () => {
  expect(() => runToContinue([], RUNS.unfinished, "mine", "extend")).toThrow(/no run named "study" to extend/);
});

test("a claim lapses with its process, even if another now has its id, but not one from another machine", () => {
  const claimAfter = (owner) => {
    const dir = tempDir();
    symlinkSync(JSON.stringify(owner), join(dir, ".owner"));
    return Object.keys(claim(dir));
  };
  expect(claimAfter({ host: hostname(), pid: process.pid, started: "earlier" })).toEqual(["release"]);
  expect(claimAfter({ host: "elsewhere", pid: 1, started: "1" })).toEqual(["heldBy"]);
});
