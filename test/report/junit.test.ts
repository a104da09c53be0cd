import { execa } from "execa";
import fc from "fast-check";
import { expect, test } from "vitest";
import { judge } from "../../src/report/gate/judge.ts";
import { renderJunit } from "../../src/report/junit.ts";
import { summarize } from "../../src/report/summary.ts";
import { installHarbor } from "../../src/toolbox/harbor.ts";
import { arm, saying } from "./support.ts";

const PARSE = `import json, sys, xml.etree.ElementTree as xml
def plain(node): return {"tag": node.tag, **node.attrib, "text": (node.text or "").strip(), "children": [plain(each) for each in node]}
print(json.dumps([plain(xml.fromstring(text.encode())) for text in json.load(sys.stdin.buffer)]))`;

/** By Python's strict parser, which throws on all that is not XML. */
async function parse(...summaries) {
  const { python } = await installHarbor({ say: () => {} });
  return JSON.parse((await execa(python, ["-c", PARSE], { input: JSON.stringify(summaries.map(renderJunit)) })).stdout);
}

test("there is one test case for each task and arm, and it says what broke", async () => {
  const trials = [...arm("cli", "PPPPP FFFFF PE"), ...arm("mcp", "P PX"), ...arm("none", "F")];
  const gate = judge({ trials }, { against: { trials: arm("cli", "PPPPP PPPPP PP") } });
  const [root] = await parse(
    summarize({ trials, gate, skipped: [{ task: "task-3", arm: "mcp", reason: "It needs a CLI." }] }),
  );
  expect(root).toMatchObject({ tag: "testsuites", tests: "7", failures: "2", errors: "1", skipped: "2" });
  const cases = root.children.flatMap((suite) => suite.children.filter(({ tag }) => tag === "testcase"));
  expect(
    cases.map(({ classname, name, children: [fault] }) => [classname.split(" ")[0], name, fault?.tag, fault?.message]),
  ).toEqual([
    ["cli", "task-1", undefined, undefined],
    ["cli", "task-2", "failure", "Passed: 0/5. It failed the gate: 5/5 → 0/5."],
    ["cli", "task-3", "error", "Passed: 1/1, 1 error."],
    ["mcp", "task-1", undefined, undefined],
    ["mcp", "task-2", "failure", "Passed: 1/2, 1 escaped."],
    ["mcp", "task-3", "skipped", "It needs a CLI."],
    ["none", "task-1", "skipped", "Passed: 0/1."],
  ]);
});

test("the gate's findings are in a suite of their own, with an error if it cannot decide", async () => {
  const trials = [...arm("cli", "PPPPP"), ...arm("mcp", "FFFFF")];
  const gated = (gate) => summarize({ trials, gate: judge({ trials }, gate) });
  const [failed, undecided, passed] = await parse(
    gated({ failUnder: 1 }),
    gated({ against: { trials: arm("cli", "PPPPP PPPPP") } }),
    gated({ failUnder: 0 }),
  );
  const tags = (root) => root.children.map(({ children }) => children.map(({ tag }) => tag).join(" "));
  expect(tags(failed)).toEqual(["testcase", "testcase", "system-err"]);
  expect(failed.children[2]).toMatchObject({
    name: "gate",
    children: [{ text: expect.stringMatching(/^Gate failed: mcp/) }],
  });
  expect(undecided.errors).toBe("1");
  expect(undecided.children[2].children[0].children).toMatchObject([
    { tag: "error", message: expect.stringMatching(/^Gate cannot decide: cli .* lacks 1 task/) },
  ]);
  expect(tags(passed)).toEqual(["testcase", "testcase"]);
});

test("it is valid XML whatever the text, and text stays text", async () => {
  const markup = `"/><injected a='b'/>]]>&amp;<!--😀`;
  const pieces = fc.constantFrom(
    markup,
    "\0",
    "\x1b[2J",
    "\x0b",
    "\x85",
    "\r\n",
    "\ud800",
    "\udc00",
    "\ufffe",
    "\uffff",
    "&",
    "<?xml",
  );
  const texts = [markup, ...fc.sample(fc.string({ unit: pieces }), { seed: 1, numRuns: 100 })];
  const roots = await parse(
    ...texts.map((text) =>
      summarize({ trials: saying(text), gate: judge({ trials: saying(text) }, { failUnder: 1 }) }),
    ),
  );
  expect(JSON.stringify(roots)).not.toContain('"tag":"injected"');
  const [testCase] = roots[0].children.findLast(({ name }) => name !== "gate").children;
  expect([testCase.name, testCase.children[0].text]).toEqual([markup, expect.stringContaining(`(probe): ${markup}`)]);
});
