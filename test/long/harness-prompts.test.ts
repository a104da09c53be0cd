import { expect, test } from "vitest";
import { agentAt, MODELS, NO_NETWORK, withoutModelKeys } from "../support/harness.ts";
import { scriptedModel } from "../support/model/server.ts";
import { tempProject } from "../support/project.ts";
import { cellFiles } from "../support/shop.ts";

const AWKWARD = [
  `Say "it's" and 'no', \\"quoted\\", C:\\new\\table and a last \\`,
  "$HOME ${HOME} $(id) `id` $'\\n' %s %% {{ instruction }} {% raw %} {env:HOME} {file:notes.txt} $1 $ARGUMENTS",
  "\tTabs\tand  spaces, \n\n\n@notes.txt @@secret:SHOP_TOKEN@@ !`id` -- - 2>&1 </dev/null | tee",
  "!{echo run} @{notes.txt} {{args}} !!{ @{{args}} \u007f",
  "Žluťoučký 日本語 🙂 e\u0301 \u00a0 \u2028 <b>&amp;</b>",
].join("\n");
const CELL = `  Use the shop.\n${AWKWARD}\n\n`;
// Each begins with what a harness or Harbor could take for something else. All but the first resume the session.
const STEPS = [
  `/compact the list.\n${AWKWARD}\n`,
  `--help\n${"A line of a long instruction, past the limit of one argument.\n".repeat(2200)}`,
  "!echo no command",
  "# Roll out the canary release\n\nNow.\n",
  "\n\n  /init after blank lines",
];
const MARKED = "<!-- harbor-canary GUID 00000000-0000-4000-8000-000000000000 -->\n\n";

function userTexts({ body }) {
  if (body.contents)
    return body.contents.flatMap(({ role, parts }) => (role === "user" ? parts.map(({ text }) => text) : []));
  const contents = (body.messages ?? body.input).filter(({ role }) => role === "user").map(({ content }) => content);
  return contents.flatMap((content) => (typeof content === "string" ? content : content.map(({ text }) => text)));
}

test.each(Object.keys(MODELS))("%s gives the model each step's and cell's instruction byte for byte", async (name) => {
  // biome-ignore lint/correctness/useYield: The model calls no tool.
  const model = await scriptedModel(function* () {
    return "Done.";
  });
  const steps = STEPS.map((text, index) => ({
    [`tasks/say/steps/s${index}/instruction.md`]: (index === 2 ? MARKED : "") + text,
    [`tasks/say/steps/s${index}/tests/test.sh`]: "#!/bin/bash\necho 1 > /logs/verifier/reward.txt\n",
  }));
  const tables = STEPS.map((_, index) => `[[steps]]\nname = "s${index}"\n`).join("");
  const agents = [agentAt(model.url, name, { resume_trajectory: true })];
  const project = tempProject({
    ...cellFiles("shop", "skill", "", {
      // As an editor on Windows saves it.
      "instruction.md": `\ufeff${CELL.replaceAll("\n", "\r\n")}`,
      "skills/shop/SKILL.md": "---\nname: shop\ndescription: Finds the price of anything\n---\nAsk.\n",
    }),
    ...Object.assign({}, ...steps),
    "tasks/say/steps/s0/workdir/notes.txt": "What the notes say.\n",
    "tasks/say/task.toml": `version = "1.0"\n[connector_evals]\napps = ["shop"]\n${NO_NETWORK}${tables}`,
    "configs/study.yaml": JSON.stringify({ connector: "skill", tasks: ["tasks"], agents }),
  });
  const { exitCode, stderr } = await project.cli(["run", "configs/study.yaml", "-e", "local"], withoutModelKeys());
  expect(exitCode, stderr).toBe(0);

  const prompts = STEPS.map((text) => `${text}\n\n${CELL}`);
  const sent = model.requests.map((request) => userTexts(request).findLast((text) => text?.includes("Use the shop.")));
  expect(sent).toEqual(prompts);
  // When it resumes a session, gemini-cli leaves out a message that begins with "/".
  expect(userTexts(model.requests.at(-1))).toContain(prompts[name === "gemini-cli" ? 1 : 0]);
  expect(model.requests[0].text).toContain("Finds the price of anything");
  // As for its own users, claude-code adds the file that a prompt mentions, beside the prompt.
  expect(model.requests.at(-1).text.includes("What the notes say.")).toBe(name === "claude-code");
  const [trajectory] = project.glob("jobs/**/s0/agent/trajectory.json");
  expect(JSON.parse(project.read(trajectory)).steps.map(({ message }) => message)).toContain(prompts[0]);
});
