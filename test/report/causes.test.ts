import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { expect, test } from "vitest";
import { report } from "../../src/index.ts";
import { judge } from "../../src/report/gate/judge.ts";
import { summarize } from "../../src/report/summary.ts";
import { moveTrial } from "../../src/store/store.ts";
import { tempProject } from "../support/project.ts";
import { arm, trial, writeRun } from "./support.ts";

const ran = { setup: 1, agent: 5, verifier: 1, total: 7 };
const broken = (cause, fields = {}) =>
  trial({ outcome: "error", error: { cause, message: "No.", retryable: true }, ...fields });
const failingOn = (cause, trials) => trials.map((each) => (each.outcome === "failed" ? { ...each, cause } : each));
const texts = (summary, level) => summary.notes.filter((note) => note.level === level).map(({ text }) => text);

test.each([
  ["a record that says so", broken("harness", { started: false, seconds: ran }), 1],
  ["a record that says otherwise", broken("script", { started: true }), 0],
  ["a stored probe's error", broken("probe"), 1],
  ["a stored agent with no tools", broken("tools missing", { seconds: ran }), 1],
  ["a stored bad token before the agent", broken("bad token"), 1],
  ["a stored bad token in the verifier", broken("bad token", { seconds: ran }), 0],
  ["a stored verifier's error", broken("verifier", { seconds: ran }), 0],
  ["an interrupt", broken("interrupted", { started: null }), 0],
  ["a failure", trial({ outcome: "failed" }), 0],
])("whether an attempt did not start: %s", (_, attempt, count) => {
  expect(summarize({ trials: [attempt] }).arms[0].did_not_start).toBe(count);
});

test("attempts in .history that did not start show in each format, for their own arm and model alone", async () => {
  const dir = join(tempProject({}).dir, "run");
  const gone = [broken("probe"), broken("script"), broken("probe", { model: "other" }), trial()];
  const trials = writeRun(dir, [...gone, ...arm("mcp", "PP PE"), ...arm("cli", "PP PP")]);
  for (const [index, folder] of ["retried", "superseded", "retried", "superseded"].entries())
    moveTrial(dir, trials[index].dir, folder);

  const { summary, text } = await report([dir]);
  expect(summary.arms).toMatchObject([
    { arm: "mcp", did_not_start: 3, trials: 4, errors: 1 },
    { arm: "cli", did_not_start: 0 },
  ]);
  expect(summary.answers[0].text).toMatch(/differ in how often they did not start.*: mcp 3 times, cli never\.$/);
  expect(text).toMatch(/did not start\n(.*\n)?\s*mcp .* 1 +3\n/);
  expect((await report([dir], { format: "md" })).text).toMatch(/\| did not start \|\n.*\n\| mcp .*\| 1 \| 3 \|\n/);
  expect((await report([join(dir, "job-0")])).summary.arms).toMatchObject([{ did_not_start: 3 }]);
  expect((await report([dir, join(dir, "job-0")])).summary.arms[0].did_not_start).toBe(3);
});

test("the answer is silent on starts where the connectors are alike in them", () => {
  const trials = [...arm("mcp", "PE PP"), ...arm("cli", "PP PE"), ...arm("none", "FF FF")];
  expect(summarize({ trials }).answers[0].text).not.toContain("did not start");
});

test("a trial's cause is in the JSON and the CSV, and a stored trial's comes from its other fields", async () => {
  const dir = join(tempProject({}).dir, "run");
  writeRun(dir, [
    trial({ outcome: "failed", cause: "app 5xx", limit: "time" }),
    trial({ outcome: "failed", limit: "turns" }),
    trial({ outcome: "failed" }),
    trial({ outcome: "escaped" }),
    trial({ limit: "time" }),
    broken("probe"),
  ]);
  const causes = ["app 5xx", "turns limit", null, "escape", null, "probe"];
  const { summary, text } = await report([dir], { format: "csv" });
  expect(summary.trials.map(({ cause }) => cause)).toEqual(causes);
  expect(parse(text, { columns: true }).map(({ cause }) => cause || null)).toEqual(causes);
});

test.each(["app 5xx", "app rate limit", "app quota"])("a verdict that rests on %s gets a warning", (cause) => {
  const summary = summarize({
    trials: [...failingOn(cause, arm("mcp", "PFFF ".repeat(8))), ...arm("cli", "PPPP ".repeat(8))],
  });
  expect(summary.answers[0]).toMatchObject({ pick: "cli", rests_on_server_faults: true });
  expect(texts(summary, "warning")).toEqual([expect.stringContaining("The verdict rests on failures")]);
  expect(texts(summary, "info")).toEqual(["24 of 24 failures met a server's fault (a 5xx, 429 or 402): mcp 24/24."]);
});

test("a verdict that stands without the server's faults gets only their count", () => {
  const mcp = [...failingOn(null, arm("mcp", "FFF ".repeat(8))), ...failingOn("app 5xx", arm("mcp", "F F"))];
  const summary = summarize({ trials: [...mcp, ...failingOn("bad token", arm("cli", `F${"PPP ".repeat(8)}`))] });
  expect(summary.arms.map(({ arm, server_faults }) => [arm, server_faults])).toEqual([
    ["cli", 0],
    ["mcp", 2],
  ]);
  expect(texts(summary, "warning")).toEqual([]);
  expect(texts(summary, "info")).toEqual([expect.stringMatching(/^2 of 27 failures met .*: mcp 2\/26\.$/)]);
});

test("the server's faults among failures that were stored with no cause are unknown", () => {
  expect(summarize({ trials: arm("mcp", "PF") }).arms[0].server_faults).toBeNull();
});

test("a gate fails on a server's faults too, and says when they alone failed it", () => {
  const gate = (trials) => judge({ trials }, { failUnder: 0.9 });
  const faults = failingOn("app 5xx", arm("mcp", "PF PF"));
  expect(gate(faults).findings).toMatchObject([
    { level: "failed" },
    { level: "note", text: expect.stringContaining("without the 2 failures that met a server's fault") },
  ]);
  expect(gate([...faults, ...arm("mcp", "F")]).findings).toMatchObject([{ level: "failed" }]);
});
