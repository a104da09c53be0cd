import { stripVTControlCharacters } from "node:util";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { cheapProject, PAID, RUN, until } from "../run/support.ts";
import { CLI } from "../support/project.ts";

/** Runs the CLI on a pseudo-terminal, and answers its question. */
async function answer(project, keys, args = [], env = {}) {
  const command = [process.execPath, CLI, ...RUN, ...args].map((word) => `'${word}'`).join(" ");
  const child = execa("script", ["-qec", `stty cols 60 rows 12; exec ${command}`, "/dev/null"], {
    cwd: project.dir,
    env: { TERM: "xterm-256color", CI: undefined, NO_COLOR: undefined, FORCE_COLOR: undefined, ...env },
    reject: false,
  });
  onTestFinished(() => void child.kill("SIGKILL"));
  let screen = "";
  child.stdout.on("data", (chunk) => {
    screen += chunk;
  });
  for (const [cue, typed] of keys) {
    await until(() => stripVTControlCharacters(screen).includes(cue));
    child.stdin.write(typed);
  }
  return child;
}

const LARGE = `connector: cli\nn_attempts: 100\nn_concurrent_trials: 1\n${PAID}`;
const CTRL_C = "\x03";
const CTRL_D = "\x04";
const COLOR = /\[3\dm/;

test("on a terminal a large paid run is asked about, and anything but a yes runs and leaves nothing", async () => {
  const project = cheapProject(LARGE);
  for (const typed of ["\n", CTRL_D]) {
    const { exitCode, stdout } = await answer(project, [["Start this run? [y/N]", typed]]);
    expect([exitCode, stdout]).toEqual([2, expect.stringMatching(/100 trials will use a model[\s\S]*Nothing was run/)]);
  }
  expect(project.glob("jobs/**")).toEqual([]);
});

test("a yes or -y starts it, with a live grid that is in colour unless NO_COLOR is set", async () => {
  const project = cheapProject(LARGE, { acts: "wait\nwait" });
  const stop = ["▸ agent", CTRL_C];
  const asked = await answer(project, [["[y/N]", "y\n"], stop]);
  expect([asked.exitCode, asked.stdout]).toEqual([130, expect.stringMatching(COLOR)]);
  const { exitCode, stdout } = await answer(project, [stop], ["-y"], { NO_COLOR: "1" });
  expect([exitCode, stdout]).toEqual([130, expect.stringMatching(/buy +1▸ 99·[\s\S]*0\/100 trials/)]);
  expect(stdout).not.toMatch(COLOR);
  expect(stdout).not.toContain("[y/N]");
});
