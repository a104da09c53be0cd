import { cpSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import manifest from "../../package.json" with { type: "json" };
import { packagePath } from "../../src/base/package.ts";
import { plan, report, run } from "../../src/index.ts";
import { demo, tempProject } from "../support/project.ts";

const example = readFileSync(packagePath("docs/library.md"), "utf8").match(/^```js\n(.*?)^```/ms)[1];

/** A project that has the package and its dependencies, and none of its dev dependencies. */
function consumer(files) {
  const project = tempProject(files, demo("lookup"));
  const modules = join(project.dir, "node_modules");
  const link = (target, path) => {
    mkdirSync(dirname(path), { recursive: true });
    symlinkSync(packagePath(target), path);
  };
  for (const path of ["package.json", "dist"])
    cpSync(packagePath(path), join(modules, manifest.name, path), { recursive: true });
  for (const path of ["src", "images", "apps"]) link(path, join(modules, manifest.name, path));
  for (const name of Object.keys(manifest.dependencies)) link(`node_modules/${name}`, join(modules, name));
  return { ...project, node: (...args) => execa(process.execPath, args, { cwd: project.dir, reject: false }) };
}

test("the page's example runs a study, and prints only its own lines", async () => {
  const project = consumer({ "example.mjs": example });
  expect(await project.node("example.mjs")).toMatchObject({
    exitCode: 0,
    stdout: "Trials to run: 1\ndemo-lookup: passed\nAll is well",
    stderr: "",
  });
  expect(project.read("report.md")).toContain("| demo-lookup | 1/1 |");
});

test("the declarations accept the page's example, and refuse a wrong use", async () => {
  const compilerOptions = { strict: true, module: "nodenext", target: "es2023", noEmit: true, types: [] };
  const project = consumer({
    "example.mts": example,
    "wrong.mts": `import { run } from "connector-evals";
      (await run({ nAttempts: "3" })).summary.arm;`,
    "tsconfig.json": JSON.stringify({ compilerOptions, include: ["*.mts"] }),
  });
  const { stdout } = await project.node(packagePath("node_modules/typescript/bin/tsc"));
  expect(stdout.split("\n")).toEqual([
    expect.stringMatching(/^wrong.mts.*'string' is not assignable to type 'number/),
    expect.stringMatching(/^wrong.mts.*'arm' does not exist on type 'Summary'/),
  ]);
});

test("an aborted run resolves, redacts its events and its result, and leaves the process alone", async () => {
  const secret = "s3cr3t-0f-the-shop";
  const project = consumer({
    ".env": `SHOP_TOKEN=${secret}\n`,
    "main.mjs": `import { run } from "connector-evals";
      const controller = new AbortController();
      const events = [];
      const result = await run({
        config: "configs/demo.yaml", connector: ["cli"], jobName: "${secret}", signal: controller.signal,
        onEvent(event) {
          events.push(event);
          if (event.event === "begin") controller.abort();
        },
      });
      console.log(JSON.stringify({ events, result }));`,
  });
  const { stdout, stderr, exitCode } = await project.node("main.mjs");
  expect({ stderr, exitCode }).toEqual({ stderr: "", exitCode: 0 });
  const { events, result } = JSON.parse(stdout);
  expect(result).toMatchObject({ exitCode: 130, unfinished: 1 });
  expect(events).toContainEqual({ event: "message", text: expect.stringContaining("[REDACTED]: 1 trial") });
  expect(stdout).not.toContain(secret);
});

test("a report resolves with its summary, and with the notes and exit code of its gate", async () => {
  const { text, summary, notes, exitCode } = await report([packagePath("test/fixtures/stored-run")], { failUnder: 1 });
  expect([summary.gate.result, exitCode]).toEqual(["failed", 1]);
  expect(notes[0]).toMatch(/^Gate failed: .*under 100%/);
  expect(text).toContain(summary.arms[0].arm);
});

test.each([
  [() => run({ dryRun: true }), 'run has no option "dryRun". Call plan'],
  [() => run({ fresh: true }), 'mode: "fresh"'],
  [() => run({ mode: "new" }), "mode is 'new'. Give one of: resume, extend, fresh."],
  [() => run({ signal: new AbortController() }), "Give an AbortSignal"],
  [() => run({ constructor: 1 }), 'run has no option "constructor". Choose'],
  [() => plan({ taskNames: ["a"] }), 'plan has no option "taskNames". Did you mean "taskName"?'],
  [() => plan({ connector: "cli" }), "connector is 'cli'. Give an array of strings."],
  [() => plan(), "plan's options are undefined. Give an object."],
  [() => report(["jobs"], { failunder: 0.9 }), 'Did you mean "failUnder"?'],
  [() => report(["jobs"], { failIfWorse: "false" }), "Give true or false."],
  [() => report(["jobs"], { format: "markdown" }), "format is 'markdown'. Give one of: table, md,"],
  [() => report(["jobs"], null), "report's options are null"],
  [() => report("jobs"), "dirs is 'jobs'. Give an array"],
  [() => report([]), "dirs is []"],
])("a wrong call is refused, with the fix: %s", async (call, message) => {
  await expect(call()).rejects.toMatchObject({ name: "InputError", message: expect.stringContaining(message) });
});

test("a mistake rejects with an InputError that has its place", async () => {
  const project = consumer({
    "configs/bad.yaml": "connectors: [cli]\nn_attempts: many\n",
    "main.mjs": `import { InputError, plan, report, run } from "connector-evals";
      const config = "configs/bad.yaml";
      const calls = [plan({ config }), run({ config }), report(["jobs"], { failUnder: NaN })];
      const errors = (await Promise.allSettled(calls)).map(({ reason }) => reason instanceof InputError && reason.problems);
      const listeners = process.listenerCount("SIGINT") + process.listenerCount("SIGTERM");
      console.log(JSON.stringify({ errors, listeners }));`,
  });
  const { stdout, stderr, exitCode } = await project.node("main.mjs");
  expect({ stderr, exitCode }).toEqual({ stderr: "", exitCode: 0 });
  const located = [{ file: "configs/bad.yaml", line: 2 }];
  expect(JSON.parse(stdout)).toMatchObject({
    errors: [located, located, [{ message: expect.stringContaining("failUnder is NaN") }]],
    listeners: 0,
  });
});
