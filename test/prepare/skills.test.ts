import { expect, test } from "vitest";
import { HARNESSES } from "../../src/harnesses/harnesses.ts";
import { unofferedSkills } from "../../src/prepare/skills.ts";
import { MODELS, withoutModelKeys } from "../support/harness.ts";
import { shopProject } from "../support/shop.ts";

const FILE = "apps/shop/skill/skills/shop-cli/SKILL.md";
const SOUND = "name: shop-cli\ndescription: Finds prices";
const front = (lines) => `---\n${lines}\n---\nAsk.\n---\n`;
const USER_ONLY = front(`${SOUND}\ndisable-model-invocation: true`);

function refusals(files, connector = "skill") {
  const { jobs } = shopProject(files).plan(`connector: ${connector}\ntasks: [tasks/buy, tasks/refund]`);
  return [...HARNESSES.values()].flatMap((harness) =>
    unofferedSkills(harness, jobs).map(({ line }) => `${harness.name} ${line}`),
  );
}

test.each([
  [front(SOUND), []],
  [`\ufeff${front(SOUND).replaceAll("\n", "\r\n")}`, []],
  [front("name: shop-cli\ndescription: Use when: prices are asked"), []],
  [front(`${SOUND}\ndisable-model-invocation: false`), []],
  ["# How\n", ["codex 1", "gemini-cli 1", "opencode 1"]],
  [`\n${front(SOUND)}`, ["codex 1", "gemini-cli 1", "opencode 1"]],
  ["---\n---\n", ["codex 1", "gemini-cli 1", "opencode 1"]],
  [front("Some words"), ["codex 1", "gemini-cli 1", "opencode 1"]],
  [front("description: Finds prices"), ["gemini-cli 1", "opencode 1"]],
  [front(`${SOUND}\nargument-hint: [a] [b]`), ["opencode 4"]],
  [front(`${SOUND}\nname: again`), ["opencode 4"]],
  [USER_ONLY, ["claude-code 4"]],
])("the skill %j is refused for these harnesses, at these lines: %j", (text, expected) => {
  expect(refusals({ [FILE]: text })).toEqual(expected);
});

test("a skill for users alone may lie beside another, and a cell that does not run is not judged", () => {
  expect(refusals({ [FILE]: front(SOUND), [FILE.replace("shop-cli", "deploy")]: USER_ONLY })).toEqual([]);
  expect(refusals({ [FILE]: "# How\n" }, "cli")).toEqual([]);
});

test("run and check refuse it once, with its place and the fix", async () => {
  const agents = ["a", "b"].map((model) => ({
    name: "opencode",
    model_name: `${MODELS.opencode.model_name}-${model}`,
  }));
  const project = shopProject({
    [FILE]: front(`${SOUND}\nargument-hint: [a] [b]`),
    "configs/study.yaml": JSON.stringify({
      connector: "skill",
      tasks: ["tasks/buy"],
      agents,
      environment_type: "local",
    }),
  });
  const message = `${FILE}:4: opencode would not offer this skill to its model, since its front matter is no valid YAML. Put the value in quotes.`;
  for (const command of ["run", "check"]) {
    const { exitCode, stdout, stderr } = await project.cli([command, "configs/study.yaml"], withoutModelKeys());
    expect(exitCode).toBe(2);
    expect(`${stdout}${stderr}`.split(message), `${stdout}${stderr}`).toHaveLength(2);
  }
  expect(project.glob("jobs/**")).toEqual([]);
});
