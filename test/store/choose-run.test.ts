import { symlinkSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { claim } from "../../src/base/owner.ts";
import { runToContinue } from "../../src/store/choose-run.ts";
import { commandsToKeep, readCommands, storedCommands } from "../../src/store/command.ts";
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
const command = (key) => readCommands({ [key]: "unfinished" })[0];
const RUNS = {
  unfinished: manifest({ mine: "unfinished" }),
  finished: manifest({ mine: "finished" }),
  "one task": manifest({ other: "finished" }, ["a"]),
  "one task, unfinished": manifest({ other: "unfinished" }, ["a"]),
  oracle: manifest({ other: "unfinished" }, ["a", "b"], ["oracle"]),
  "extended by another": manifest({ mine: "finished", other: "unfinished" }),
  "more attempts": manifest({ minex5: "finished" }),
  "more attempts, unfinished": manifest({ minex5: "unfinished" }),
  "looked into": manifest({ minex5: "unfinished", mine: "finished" }),
};

test.each([
  ["resume", ["unfinished"], "unfinished"],
  ["resume", ["finished"], undefined],
  ["resume", ["finished", "unfinished"], undefined],
  ["resume", ["one task", "oracle", "unfinished"], "unfinished"],
  ["resume", ["one task, unfinished", "finished"], "one task, unfinished"],
  ["resume", ["finished", "one task, unfinished"], undefined],
  ["resume", ["oracle"], undefined],
  ["resume", ["extended by another"], undefined],
  ["resume", ["more attempts"], undefined],
  ["resume", ["more attempts, unfinished", "finished"], "more attempts, unfinished"],
  ["resume", ["more attempts", "unfinished"], "unfinished"],
  ["resume", ["looked into"], undefined],
  ["extend", ["more attempts", "finished"], "more attempts"],
  ["fresh", ["unfinished"], undefined],
  ["extend", ["oracle", "finished"], "finished"],
  ["extend", ["one task", "finished"], "finished"],
  ["extend", ["one task"], "one task"],
  ["extend", ["oracle"], "oracle"],
])("%s, after the runs %j (newest first), goes on with %s", (mode, earlier, chosen) => {
  const runs = earlier.map((dir) => ({ dir, manifest: RUNS[dir], commands: readCommands(RUNS[dir].commands) }));
  expect(runToContinue(runs, { ...RUNS.unfinished, tasks: ["a", "b"] }, command("mine"), mode)?.dir).toBe(chosen);
});

test("a command stands in for those with no more attempts, unless it extends their other trials", () => {
  const before = manifest({ minex10: "unfinished", mine: "unfinished", otherx5: "unfinished", other: "finished" });
  const remaining = (key, extended) =>
    Object.keys(storedCommands(commandsToKeep(readCommands(before.commands), command(key), extended)));
  expect(remaining("minex2", false)).toEqual(["minex10", "otherx5"]);
  expect(remaining("minex10", true)).toEqual(["otherx5", "other"]);
});

test("run.json's commands are written as they were read", () => {
  const stored = { ffc7735663706d1e: "finished", ffc7735663706d1ex12: "unfinished" };
  expect(readCommands(stored)).toEqual([
    { selection: "ffc7735663706d1e", attempts: 1, finished: true },
    { selection: "ffc7735663706d1e", attempts: 12, finished: false },
  ]);
  expect(storedCommands(readCommands(stored))).toEqual(stored);
});

test("there must be a run to extend", () => {
  expect(() => runToContinue([], RUNS.unfinished, command("mine"), "extend")).toThrow(/no run named "study" to extend/);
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
