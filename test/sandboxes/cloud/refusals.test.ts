import { execa } from "execa";
import { expect, test } from "vitest";
import { PROVIDER_EXTRAS } from "../../../src/sandboxes/providers.ts";
import { installHarbor } from "../../../src/toolbox/harbor.ts";
import { CLOUD, startCloud } from "../../stand-ins/cloud/index.ts";
import { demo, tempDir, tempProject } from "../../support/project.ts";
import { cellFiles, taskFiles } from "../../support/shop.ts";

test("the providers and their pip extras are Harbor's", async () => {
  const { python } = await installHarbor({ say: () => {} });
  const script = `import json
from harbor.environments.factory import _ENVIRONMENT_REGISTRY as known
print(json.dumps({name.value: entry.pip_extra for name, entry in known.items() if name != "docker"}))`;
  const { stdout } = await execa(python, ["-c", script]);
  expect(Object.fromEntries([...PROVIDER_EXTRAS].map(([name, extra]) => [name, extra ?? null]))).toEqual(
    JSON.parse(stdout),
  );
});

test("a provider's name and key are checked before anything is installed or downloaded", async () => {
  const project = tempProject({}, demo("lookup"));
  const env = { CONNECTOR_EVALS_CACHE: tempDir(), TENSORLAKE_API_KEY: "" };
  const command = "run --dataset suite@1.0 -e tensorlake --agent claude-code --model anthropic/m --n-concurrent 8 -r 2";
  const plan = await project.cli([...command.split(" "), "--dry-run", "--json"], { env });
  expect(JSON.parse(plan.stdout)).toMatchObject({ unresolved: ["suite@1.0"] });

  const keyless = await project.cli(command.split(" "), { env });
  expect(keyless).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("needs TENSORLAKE_API_KEY") });
  const demoRun = ["run", "-t", "tasks", "--connector", "mcp", "-e"];
  expect((await project.cli([...demoRun, "daytnoa"], { env })).stderr).toContain('Did you mean "daytona"?');
  const ollama = { ANTHROPIC_BASE_URL: "http://localhost:11434", ANTHROPIC_API_KEY: "unused" };
  const served = await project.cli([...demoRun, "modal", "-a", "claude-code", "-m", "m"], {
    env: { ...env, ...ollama },
  });
  expect(served.stderr).toContain("the model server http://localhost:11434 is on this machine");
  expect(served.stderr).toMatch(/^apps\/demo\/app.yaml:\d+: app "demo" is served from this machine/m);
  expect(served.stderr).not.toContain("expose_secrets");
  expect(await execa("ls", ["-A", env.CONNECTOR_EVALS_CACHE])).toMatchObject({ stdout: "" });
});

test("every task that the provider cannot run is named before any sandbox starts", async () => {
  const cloud = await startCloud();
  const project = tempProject({
    ...taskFiles("fine", { apps: [] }),
    ...taskFiles("sidecar", { apps: [], "environment/docker-compose.yaml": "services: {db: {image: postgres}}\n" }),
    ...taskFiles("train", { apps: [], toml: "[environment]\ngpus = 1" }),
    ...taskFiles("word", {
      apps: [],
      toml: '[environment]\nos = "windows"\ndocker_image = "w"',
      "tests/test.bat": "",
      "solution/solve.bat": "",
    }),
  });
  const run = (env) => project.cli(["run", "-t", "tasks", "-e", CLOUD], { env: { ...cloud.env, ...env } });
  const keyless = await run({ STAND_IN_API_KEY: "" });
  expect(keyless).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("requires STAND_IN_API_KEY") });
  const { exitCode, stderr } = await run({});
  expect(exitCode).toBe(2);
  expect(stderr.match(/^tasks.*/gm)).toEqual([
    expect.stringMatching(/^tasks\/sidecar\/task.toml: .*Compose/),
    expect.stringMatching(/^tasks\/train\/task.toml: .*GPU/),
    expect.stringMatching(/^tasks\/word\/task.toml: .*Windows/),
  ]);
  expect([cloud.created, project.glob("jobs/**")]).toEqual([[], []]);
});

test("Windows and Apptainer tasks are refused by name if they need cells", async () => {
  const project = tempProject({
    ...cellFiles("shop", "cli"),
    ...taskFiles("word", {
      toml: '[environment]\nos = "windows"\ndocker_image = "w"',
      "tests/test.bat": "",
      "solution/solve.bat": "",
    }),
    ...taskFiles("hpc", { toml: '[environment]\ndocker_image = "/images/hpc.sif"' }),
  });
  const { exitCode, stderr } = await project.cli(["run", "-t", "tasks", "--connector", "cli", "-e", "podman"]);
  expect(exitCode).toBe(2);
  expect(stderr).toContain('the Windows task "word" needs the cells of shop');
  expect(stderr).toContain('the Apptainer task "hpc" needs the cells of shop');
  expect(stderr).toContain("cannot run on podman. Use --env singularity.");
});
