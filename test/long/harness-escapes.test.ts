import { expect, test } from "vitest";
import { COMMIT, gitProject, summaryOf } from "../support/git-app.ts";
import { agentAt, MODEL_KEY, MODELS, withoutModelKeys } from "../support/harness.ts";
import { scriptedModel } from "../support/model/server.ts";

// Each harness runs git as it starts in a repository, and opencode finds a skill's files with rg.
test.each(Object.keys(MODELS))("%s may run git and rg itself, and its model may not", async (harness) => {
  const model = await scriptedModel(function* () {
    yield { skill: "notes" };
    yield { shell: "git status" };
    yield { shell: "exec git diff" };
    yield { mcp: "repo", tool: "commit", input: {} };
    yield { shell: `/usr/bin/git ${COMMIT}` };
    return "Done.";
  });
  const agent = agentAt(model.url, harness, { skills: ["skills/notes"] });
  const project = gitProject({ commit: "" }, `connector: mcp\nagents: ${JSON.stringify([agent])}\n`, {
    ".env": `${MODELS[harness].key}=${MODEL_KEY}\n`,
    "skills/notes/SKILL.md": "---\nname: notes\ndescription: Read it first.\n---\nCommit once only.\n",
  });
  const run = await project.cli(["run", "configs/study.yaml", "-e", "local"], withoutModelKeys());

  expect(project.records().map(summaryOf), run.stderr).toEqual([
    ["escaped", "1 × commit", "git status did not", "git diff did not", "git commit worked"],
  ]);
  expect(model.requests.at(-1).text).toContain("Commit once only.");
});
