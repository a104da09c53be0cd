import { dirname, join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { flawsOfSkill } from "../../src/project/skill-flaws.ts";
import { tempProject } from "../support/project.ts";
import { shopProject } from "../support/shop.ts";

test("init makes a project with the demo and nothing else, whose secrets and runs git ignores", async () => {
  const project = tempProject();
  const { exitCode, stdout } = await project.cli(["init", "my study/"]);
  expect([exitCode, stdout]).toEqual([0, expect.stringContaining("cd my\\ study")]);
  const files = project.glob("my study/**").map((path) => path.slice("my study/".length));
  expect(
    new Set(
      files.map((path) =>
        path
          .split("/")
          .slice(0, 2)
          .join("/")
          .replace(/(?<=^tasks\/demo).*/, ""),
      ),
    ),
  ).toEqual(
    new Set([
      ...["app", "cell", "config", "suite"].map((name) => `.connector-evals/${name}.schema.json`),
      ...[".env.example", ".gitignore", "apps/demo", "apps/demo-wiki", "configs/demo.yaml", "tasks/demo"],
      ...["configs/demo-full.yaml", "tasks/tracker.yaml"],
    ]),
  );
  expect(files.filter((path) => /Dockerfile|\/src\/|\/environment\//.test(path))).toEqual([]);
  expect(project.read("my study/configs/demo.yaml")).toMatch(
    /^# yaml-language-server: \$schema=\.\.\/\.connector-evals\/config\.schema\.json\n/,
  );

  const cwd = `${project.dir}/my study`;
  const plan = JSON.parse((await project.cli(["run", "configs/demo.yaml", "--dry-run", "--json"], { cwd })).stdout);
  expect(plan.trials).toBe(4 * project.glob("my study/tasks/*/task.toml").length);
  const full = await project.cli(["run", "configs/demo-full.yaml", "--dry-run", "--json"], { cwd });
  expect([plan.trials, JSON.parse(full.stdout).trials]).toEqual([4 * 7, 4 * 20]);
  await execa("git", ["init", "-q"], { cwd });
  const ignored = await execa("git", ["check-ignore", ".env", ".env.example", "jobs/run"], { cwd });
  expect(ignored.stdout).toBe(".env\njobs/run");
});

test("init keeps every file that is there, and adds to .gitignore only what it lacks", async () => {
  const project = tempProject({ "configs/demo.yaml": "mine", ".gitignore": "dist\r\n/jobs/" });
  expect((await project.cli(["init"])).stdout).toContain("Kept 1 file");
  expect((await project.cli(["init"])).stdout).toContain("Wrote 0 files");
  expect([project.read("configs/demo.yaml"), project.read(".gitignore")]).toEqual(["mine", "dist\r\n/jobs/\n.env\n"]);
});

test("every command's help has an example", async () => {
  const project = tempProject();
  const commandsOf = async (path) => {
    const { stdout } = await project.cli([...path, "--help"]);
    expect(stdout, path.join(" ")).toMatch(new RegExp(`Examples?:\n +connector-evals ${path.join(" ")}`));
    const names = [...(stdout.split("Commands:")[1] ?? "").matchAll(/^ {2}(?!help|connector-evals)(\w+)/gm)];
    return [path, ...(await Promise.all(names.map(([, name]) => commandsOf([...path, name])))).flat()];
  };
  expect(await commandsOf([])).toEqual(expect.arrayContaining([["run"], ["check"], ["add", "task"]]));
});

test("init --skill installs a skill with no flaw, whose example is a valid suite", async () => {
  const project = shopProject();
  await project.cli(["init", "--skill"]);
  const copies = project.glob(".{agents,claude}/skills/*/SKILL.md");
  expect(copies.map((path) => flawsOfSkill(dirname(join(project.dir, path))))).toEqual([[], []]);
  project.write({ "tasks/shop.yaml": project.read(copies[0]).match(/^```yaml\n(.*?)^```/ms)[1] });
  const plan = project.plan("connectors: [mcp, cli]\ntasks: [tasks/shop.yaml]\n");
  expect([plan.problems, plan.trials]).toEqual([[], 4]);
});
