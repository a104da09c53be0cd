import fc from "fast-check";
import { expect, test } from "vitest";
import { asOutage, watchForOutage } from "../../src/run/outage.ts";
import { trial } from "../report/support.ts";

const failed = (cause) => ({ outcome: "failed", cause });
const ENDINGS = {
  P: {},
  F: failed(null),
  T: failed("bad token"),
  5: failed("app 5xx"),
  R: failed("app rate limit"),
  Q: failed("app quota"),
  E: { outcome: "error", cause: "model provider" },
  S: { outcome: "error", cause: "app server" },
  L: { outcome: "error", cause: "app rate limit" },
};
let clock = 0;
const now = () => new Date(1000 * clock++).toISOString();

/** Trials in the order in which they end, from one letter a task for each arm. */
function rounds(arms, fields = {}) {
  return [...Object.values(arms)[0]].flatMap((_, task) =>
    Object.entries(arms).map(([arm, letters]) =>
      trial({ arm, task: `t${task}`, started_at: now(), finished_at: now(), ...ENDINGS[letters[task]], ...fields }),
    ),
  );
}

function lostIn(trials, earlier = []) {
  const watch = watchForOutage(trials, earlier);
  for (const each of trials) watch.note(each);
  const lost = watch.lost();
  expect(watch.reason() !== undefined).toBe(lost.length > 0);
  return lost.map(({ arm, task }) => `${arm} ${task}`);
}

const each = (arms, tasks) => tasks.flatMap((task) => arms.map((arm) => `${arm} t${task}`));

test.each([
  ["three faults in a row in every arm", { mcp: "P5RQ", cli: "PQ55" }, each(["mcp", "cli"], [1, 2, 3])],
  ["trials that were still running join it", { mcp: "5555", cli: "5555" }, each(["mcp", "cli"], [0, 1, 2, 3])],
  ["a control has no say", { mcp: "555", cli: "555", none: "FPF" }, each(["mcp", "cli"], [0, 1, 2])],
  ["an error between faults", { mcp: "5E55", cli: "5E55" }, each(["mcp", "cli"], [0, 2, 3])],
  ["an arm whose probe meets the fault", { mcp: "LLL", cli: "RRR" }, each(["cli"], [0, 1, 2])],
  ["an arm whose probe meets a 5xx", { mcp: "555", cli: "SSS" }, each(["mcp"], [0, 1, 2])],
  ["a broken arm keeps its earlier failures", { mcp: "55555", cli: "PP555" }, each(["mcp", "cli"], [2, 3, 4])],
  ["six in a run of one arm", { mcp: "P555555" }, each(["mcp"], [1, 2, 3, 4, 5, 6])],
])("an outage: %s", (_, arms, lost) => {
  expect(lostIn(rounds(arms))).toEqual(lost);
});

test.each([
  ["two faults in a row", { mcp: "55P55F55", cli: "55P55F55" }],
  ["every other trial", { mcp: "5P5P5P5P", cli: "P5P5P5P5" }],
  ["one arm alone", { mcp: "55555555", cli: "PFPFFFFP" }],
  ["all arms but one", { mcp: "5555", cli: "5555", skill: "EEEE" }],
  ["other failures", { mcp: "TTTT", cli: "TTTT" }],
  ["errors alone", { mcp: "LLLL", cli: "SSSS" }],
  ["five in a run of one arm", { mcp: "55555P55555" }],
])("no outage: %s", (_, arms) => {
  expect(lostIn(rounds(arms))).toEqual([]);
});

test("the order in which trials end neither makes an outage nor hides one", () => {
  const alternating = rounds({ mcp: "5P5P5P", cli: "P5P5P5" });
  const down = rounds({ mcp: "P555", cli: "P555" });
  const [faults, passes] = ["failed", "passed"].map((kind) => alternating.filter(({ outcome }) => outcome === kind));
  expect(lostIn([...faults, ...passes])).toEqual([]);
  expect(lostIn([...passes, ...faults])).toEqual([]);
  const anyOrder = (trials) => fc.shuffledSubarray(trials, { minLength: trials.length });
  fc.assert(
    fc.property(anyOrder(alternating), anyOrder(down), (flaky, dead) => {
      expect(lostIn(flaky)).toEqual([]);
      expect(lostIn(dead)).toEqual(each(["mcp", "cli"], [1, 2, 3]));
    }),
    { seed: 1 },
  );
});

test("an arm that is added to a run, or left over in it, is not a run of one arm", () => {
  expect(lostIn(rounds({ mcp: "55555555" }), rounds({ cli: "PPPPPPPP" }))).toEqual([]);
});

test("the passes of another app do not hide an outage", () => {
  const mail = rounds({ mcp: "PPP", cli: "PPP" }, { connectors: { mail: "cli" }, task: "mail" });
  const trials = rounds({ mcp: "555", cli: "555" }).flatMap((own, index) => [own, mail[index]]);
  expect(lostIn(trials)).toEqual(each(["mcp", "cli"], [0, 1, 2]));
});

test("tasks that fail again after the app was seen to work are scored, so that the run can end", () => {
  const faults = () => rounds({ mcp: "555", cli: "555" });
  const first = faults().map(asOutage);
  expect(lostIn(faults(), first)).toHaveLength(6);
  const pass = rounds({ mcp: "P" }, { task: "other" });
  expect(lostIn(faults(), [...first, ...pass])).toEqual([]);
  expect(lostIn(faults(), [...first, ...pass, ...rounds({ cli: "PPP" })])).toHaveLength(6);
});

test("no fault is excused while one arm gets through", () => {
  const word = (letters) => fc.string({ unit: fc.constantFrom(...letters), minLength: 12, maxLength: 12 });
  fc.assert(
    fc.property(word("555RQPFELS"), word("555RQPFELS"), word("PF"), (mcp, cli, skill) => {
      expect(lostIn(rounds({ mcp, cli, skill }))).toEqual([]);
    }),
    { seed: 1 },
  );
});
