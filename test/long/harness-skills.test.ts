import { join } from "node:path";
import { expect, test } from "vitest";
import { HARNESSES } from "../../src/harnesses/harnesses.ts";
import { whyDropped } from "../../src/prepare/skills.ts";
import { agentAt, MODELS, NO_NETWORK, withoutModelKeys } from "../support/harness.ts";
import { scriptedModel } from "../support/model/server.ts";
import { tempProject } from "../support/project.ts";
import { taskFiles } from "../support/shop.ts";

const front = (lines) => `---\n${lines}\n---\nAsk.\n`;
const SOUND = "name: NAME\ndescription: Finds prices";
const SKILLS = {
  sound: front(SOUND),
  windows: front(SOUND).replaceAll("\n", "\r\n"),
  bom: `\ufeff${front(SOUND)}`,
  bare: "# How\n",
  late: `\n${front(SOUND)}`,
  nameless: front("description: Finds prices"),
  undescribed: front("name: NAME"),
  colon: front("name: NAME\ndescription: Use when: prices are asked"),
  hint: front(`${SOUND}\nargument-hint: [a] [b]`),
  unclosed: front('name: NAME\ndescription: "Finds prices'),
  twice: front(`${SOUND}\nlicense: MIT\nlicense: MIT`),
  manual: front(`${SOUND}\ndisable-model-invocation: true`),
  quoted: front(`${SOUND}\ndisable-model-invocation: "true"`),
  automatic: front(`${SOUND}\ndisable-model-invocation: false`),
};

test.each(Object.keys(MODELS))("%s offers its model just the skills that we expect it to", async (name) => {
  // biome-ignore lint/correctness/useYield: The model calls no tool.
  const model = await scriptedModel(function* () {
    return "Done.";
  });
  const names = Object.keys(SKILLS).map((key) => `case-${key}`);
  const files = Object.values(SKILLS).map((text, index) => [
    `skills/${names[index]}/SKILL.md`,
    text.replace("NAME", names[index]),
  ]);
  // An agent's own skills are not refused, so the harness gets them all.
  const agents = [agentAt(model.url, name, { skills: ["skills"] })];
  const project = tempProject({
    ...Object.fromEntries(files),
    ...taskFiles("say", { apps: [], toml: NO_NETWORK }),
    "configs/study.yaml": JSON.stringify({ tasks: ["tasks"], agents }),
  });
  const { exitCode, stderr } = await project.cli(["run", "configs/study.yaml", "-e", "local"], withoutModelKeys());
  expect(exitCode, stderr).toBe(0);
  const offered = names.filter((skill) => model.requests[0].text.includes(skill));
  const expected = names.filter((skill) => !whyDropped(HARNESSES.get(name), join(project.dir, "skills", skill)));
  // In a cell, codex's log makes this one an error.
  expect(offered).toEqual(expected.filter((skill) => name !== "codex" || skill !== "case-unclosed"));
});
