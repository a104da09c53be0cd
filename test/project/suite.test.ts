import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Validator } from "@cfworker/json-schema";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { packagePath } from "../../src/base/package.ts";
import { taskFiles } from "../../src/generate/task-copy.ts";
import { jsonSchema } from "../../src/project/json-schema.ts";
import { readProject } from "../../src/project/project.ts";
import { parseSuite } from "../../src/project/suite.ts";
import { renderSuite } from "../../src/scaffold/suite-file.ts";
import { ALL_TASKS, shopProject } from "../support/shop.ts";

const CONFIG = `connector: none\n${ALL_TASKS}`;
const PROJECT = readProject(packagePath(), []);
const one = (keys) => `apps: [shop]\ntasks:\n  a:\n${keys.replace(/^/gm, "    ")}\n`;
const asking = (keys) => one(`ask: What?\n${keys}`);

function read(text) {
  const problems = [];
  const tasks = parseSuite(text, "/tasks/shop.yaml", PROJECT, problems);
  expect(problems).toEqual([]);
  return tasks;
}

const filesOf = (text) => Object.fromEntries(taskFiles(read(text)[0]).map(({ path, content }) => [path, content]));

test.each([
  ["1834.20", 1834.2],
  ["$1,834.20", 1834.2],
  ["-3", -3],
  ["0", 0],
  ['"42"', "42"],
  ["007", "007"],
  ["no", "no"],
  ["True", "True"],
  ["null", "null"],
  ["0x1F", "0x1F"],
  ["12e456", "12e456"],
  ["2026-01-02", "2026-01-02"],
  ["12345678901234567891", "12345678901234567891"],
  ["1234567890123456800", "1234567890123456800"],
  [".5", 0.5],
  ["[007, 7, no]", ["007", 7, "no"]],
  ["{number: 1e-3, within: 1e-4}", { number: 0.001, within: 0.0001 }],
  ["{json: {version: 2, id: 007, open: false, to: null}}", { json: { version: 2, id: "007", open: false, to: null } }],
  ["{{id}}", "{{id}}"],
])("`expect: %s` is %j", (written, expected) => {
  expect(read(asking(`setup: seed\nexpect: ${written}`))[0].short.entry.expect).toEqual(expected);
});

test("a task's key, and shell that looks like a value, stay as they were written", () => {
  const tasks = read("ask: 007\ncheck: true\ntasks:\n  007: {}\n  7: {}\n  1.10: {}\n  version: {timeout_sec: 5}\n");
  expect(tasks.map(({ name }) => name).sort()).toEqual(["shop-007", "shop-1.10", "shop-7", "shop-version"]);
  expect(tasks.at(-1).short.entry).toEqual({ ask: "007", check: "true", timeout_sec: 5 });
});

test("any text that a program writes as YAML reads back the same", () => {
  const text = fc.oneof(
    fc.string({ minLength: 1 }),
    fc.constantFrom("007", "1.10", "no", "! x", "a #1", "[ -f x ]", "- a"),
  );
  fc.assert(
    fc.property(text, (given) => {
      fc.pre(/\S/.test(given) && !/^[-+$#\d,.%]*[$,%][\d,.]*$/.test(given));
      const entry = { ask: given, expect: given, check: given };
      expect(read(stringify({ tasks: { a: entry } }))[0].short.entry).toEqual(entry);
    }),
    { seed: 18, numRuns: 200 },
  );
});

test("a default holds for each task that does not replace it or take it away", () => {
  const tasks = read(
    "ask: What?\ncheck: verify\ntasks:\n  a: {}\n  b: {check: other}\n  c: {check: null, expect: 1}\n",
  );
  expect(tasks.map(({ short }) => short.entry.check)).toEqual(["verify", "other", undefined]);
});

test.each([
  ["a key twice", "tasks:\n  a: {ask: x, expect: 1}\n  a: {ask: y, expect: 2}\n", /^3: "a" is here twice/],
  ["an unknown key", asking("expect: 1\nclenaup: x"), /^6: unknown key "clenaup". Did you mean "cleanup"/],
  ["a misspelt `tasks`", "task:\n  a: {ask: x, expect: 1}\n", /^1: tasks: is missing/],
  ["no ask", one("expect: 1"), /^3: this task has no ask/],
  ["no grading", asking("solve: x"), /^3: nothing grades this task/],
  ["an empty expect", asking("check: x\nexpect:"), /^6: expect is empty/],
  ["an unknown name", one("ask: Find {{id}}\nexpect: 1"), /^4: nothing fills \{\{id\}\}/],
  [
    "a name in the setup that prints it",
    asking("expect: 1\nsetup: echo {{id}}"),
    /^6: nothing fills \{\{id\}\}. Have the app's/,
  ],
  ["a bad pattern", asking("expect:\n  matches: a)|(b"), /^6: tasks.a.expect.matches: is no regular expression/],
  ["Python's anchor", asking("expect:\n  matches: a\\\\A\\d\\Z"), /^6: tasks.a.expect.matches: has \\Z, which/],
  ["a POSIX class", asking("expect:\n  matches: v[[:digit:]]"), /^6: tasks.a.expect.matches: has \[:digit:\], which/],
  ["two forms", asking("expect: {number: 1, matches: a}"), /^5: tasks.a.expect: give exactly one of/],
  [
    "a bad call",
    asking("expect: 1\nsolve:\n  mcp: {tool: a, inputs: {}}"),
    /^7: unknown key "inputs". Did you mean "input"/,
  ],
  ["an unknown kind", asking("expect: 1\nsolve: {skill: x}"), /^6: unknown key "skill"/],
  ["a # in a question", one("ask: Close issue #12 now\nexpect: 1"), /^4: YAML drops all from the # on/],
  ["a # for an answer", asking("check: x\nexpect: #12"), /^6: (YAML drops|expect is empty)/],
  ["a ! before a check", asking("check: ! grep x file"), /^5: YAML drops a !/],
  ["a test in brackets", asking("check: [ -f x ]"), /^5: YAML reads a value that starts with \[/],
  ["lines of shell with no |", asking("check:\n  echo a\n  false"), /^6: YAML joins these lines/],
  ["a ! that decides nothing", asking("check: |\n  ! grep x file\n  true"), /^5: bash -e goes on/],
  ["a comma in braces", asking("expect: {json: {name: Acme, Inc}}"), /^5: YAML reads "Inc" as a key/],
  ["a colon in a question", one("ask: Do this: now\nexpect: 1"), /^4: broken YAML.*after a \|/],
  ["`no` for false", asking("expect: 1\ncalls: {skill: no}"), /^6: tasks.a.calls.skill: is text. Write true or false/],
  ["a harness's name of a tool", asking("expect: 1\ncalls: {uses: [mcp__shop__a]}"), /^6: .*the tool's own name/],
  ["a value as code", asking("setup: x\ncheck: sh -c 'echo {{id}}'"), /^6: \{\{id\}\} would be run as code/],
  ["a rubric with no judge", asking("rubric: It rhymes."), /^5: a rubric needs a model/],
  ["files that are not there", asking("expect: 1\nfiles: data"), /^6: files: tasks\/data is no folder/],
  ["files that hold the answers", asking("expect: 1\nfiles: .."), /^6: files: this folder holds the suite/],
  ["an unknown app", "tasks:\n  a: {ask: x, expect: 1}\napps: [shp]\n", /^3: there is no app "shp"/],
])("%s is named with its line and its fix", (_, suite, message) => {
  const [problem] = shopProject({ "tasks/s.yaml": suite }).problems(CONFIG);
  expect(problem?.replace("tasks/s.yaml:", "")).toMatch(message);
});

test("a folder gives its tasks and its suites, however they were saved, and passes over other YAML", () => {
  const project = shopProject({
    "tasks/s.yml": `\uFEFF${asking("expect: 1").replaceAll("\n", "\r\n")}`,
    "tasks/compose.yaml": "services: {}\n",
    "tasks/study.yaml": "tasks:\n  - tasks\n",
  });
  const namesIn = (config) => project.plan(config).jobs.flatMap(({ tasks }) => tasks.map(({ name }) => name));
  expect(namesIn(CONFIG).sort()).toEqual(["buy", "notify", "refund", "s-a"]);
  expect(namesIn("connector: none\ntasks: [tasks/s.yml, tasks/s.yml]")).toEqual(["s-a"]);
  expect(namesIn(`${CONFIG}    task_names: [s-*]`)).toEqual(["s-a"]);
  expect(project.glob("tasks/.generated/**")).toEqual([]);

  project.write({ "tasks/s-a/task.toml": "", "tasks/s-a/instruction.md": "x", "tasks/s-a/tests/test.sh": "" });
  expect(project.problems(CONFIG)).toEqual([
    expect.stringContaining('tasks/s-a and "a" in tasks/s.yml would be one task'),
  ]);
});

test("a mistake in a suite does not hold up a config for another app", () => {
  const project = shopProject({ "tasks/s.yaml": asking("expect: {matches: (}") });
  project.write({ "tasks/m.yaml": asking("expect: 1").replace("shop", "mail") });
  expect(project.problems(`${CONFIG}task_apps: [mail]`)).toEqual([]);
  expect(project.problems(`${CONFIG}task_apps: [shop]`)).toHaveLength(1);
});

test("how a task is graded is only under its tests/, and its answer is nowhere else", () => {
  const base = "judge: openai/gpt-5\nrubric: It is kind.\ncheck: verify\nexpect: 7391\ncalls: {at_most: 1}";
  const before = filesOf(asking(base));
  const edits = [
    ["7391", "[a, b]"],
    ["7391", "{command: truth}"],
    ["verify", "other"],
    ["kind", "short"],
    ["gpt-5", "o3"],
    ["most: 1", "most: 0"],
  ];
  for (const [old, edited] of edits) {
    const after = filesOf(asking(base.replace(old, edited)));
    const changed = Object.keys({ ...before, ...after }).filter((path) => before[path] !== after[path]);
    expect([...new Set(changed.map((path) => path.split("/")[0]))], edited).toEqual(["tests"]);
  }
  expect(Object.keys(before).filter((path) => before[path].includes("7391"))).toEqual(["tests/grading.json"]);
  expect(filesOf(asking("check: verify"))["instruction.md"]).toBe("What?\n");
});

test("an agent is asked for the answer that a check reads", () => {
  expect(filesOf(asking('check: verify "$CONNECTOR_EVALS_ANSWER"'))["instruction.md"]).toContain("`Answer:`");
});

test("a suite that we write reads back, though a task has the name of a call's key", () => {
  const entries = ["tool", "other"].map((key) => ({ key, task: { ask: "What?", expect: 1 } }));
  expect(read(renderSuite("", { apps: ["shop"] }, entries)).map(({ name }) => name)).toEqual([
    "shop-tool",
    "shop-other",
  ]);
});

test("materialize writes the folders, which git ignores, and removes what is gone", async () => {
  const suite = "apps: [shop]\nask: What?\nexpect: 1\ntasks:\n  a: {setup: seed, files: data}\n  b: {}\n";
  const project = shopProject({ "tasks/s.yaml": suite, "tasks/data/x.txt": "x" });
  const written = () => project.glob("tasks/.generated/s/*/{setup.sh,task.toml,files/*}").map((path) => path.slice(19));
  expect((await project.cli(["materialize", "tasks/s.yaml"])).stdout).toMatch(/^2 tasks: wrote/);
  expect(written()).toEqual(["s-a/files/x.txt", "s-a/setup.sh", "s-a/task.toml", "s-b/task.toml"]);
  expect(project.read("tasks/.generated/.gitignore")).toBe("*\n");
  expect(project.problems("connector: none\ntasks: [tasks/.generated/s]")).toEqual([]);

  project.write({ "tasks/s.yaml": suite.replace(/\{setup.*/s, "{}\n") });
  await project.cli(["materialize", "tasks/s.yaml"]);
  expect(written()).toEqual(["s-a/task.toml"]);
  expect(project.read("tasks/data/x.txt")).toBe("x");
});

test("the manual's suites are valid, for us and for an editor", () => {
  const manual = readFileSync(join(packagePath("docs"), "writing-tasks.md"), "utf8");
  const suites = [...manual.matchAll(/```yaml\n(.*?)```/gs)]
    .map(([, text]) => text)
    .filter((text) => text.includes("ask:"));
  const editor = new Validator(JSON.parse(jsonSchema("suite")), "7");
  expect(suites.length).toBeGreaterThan(1);
  for (const suite of suites)
    expect([read(suite).length > 0, editor.validate(parse(suite)).valid]).toEqual([true, true]);
  expect(editor.validate(parse(asking("expcet: 1"))).valid).toBe(false);
});
