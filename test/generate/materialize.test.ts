import { rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { cellFiles, shopProject } from "../support/shop.ts";

const WRAPPER = "environment/wrappers/shop/mcp/shop-mcp-proxy";

function contents(project, task) {
  return project.glob(`tasks/${task}/environment/**`).map((path) => [path.replace(task, ""), project.read(path)]);
}

test("every task gets the same bytes, and a second call changes nothing", async () => {
  const project = shopProject({ "images/base/legacy-mcp-proxy.sh": "#!/bin/sh\r\necho hi\r\n" });
  expect((await project.cli(["materialize"])).exitCode).toBe(0);
  expect(contents(project, "notify")).toEqual(contents(project, "buy"));
  expect(project.read(`tasks/buy/${WRAPPER}`)).toContain("https://mcp.shop.test/mcp");
  expect(project.read("tasks/buy/environment/legacy-mcp-proxy.sh")).toBe("#!/bin/sh\necho hi\n");
  const times = () => project.glob("tasks/**").map((path) => statSync(join(project.dir, path)).ctimeMs);
  const before = times();
  expect((await project.cli(["materialize"])).stdout).toBe("3 tasks: nothing to change.");
  expect(times()).toEqual(before);
});

test("git ignores generated files, and sees hand-written and edited ones", async () => {
  const project = shopProject({ "tasks/buy/environment/docker-compose.yaml": "services: {}\n" });
  await project.cli(["materialize", "tasks/buy"]);
  project.write({ [`tasks/buy/${WRAPPER}`]: "edited" });
  expect((await project.cli(["materialize", "tasks/buy"])).stderr).toContain(`${WRAPPER} was edited`);
  const git = (...args) => execa("git", args, { cwd: project.dir });
  await git("init");
  expect((await git("ls-files", "--others", "--exclude-standard", "tasks/buy/environment")).stdout.split("\n")).toEqual(
    ["tasks/buy/environment/docker-compose.yaml", `tasks/buy/${WRAPPER}`],
  );
  expect(project.read(`tasks/buy/${WRAPPER}`)).toBe("edited");
});

test("it updates and removes its own files, and no others", async () => {
  const project = shopProject({
    "tasks/refund/environment/.gitignore": "mine\n",
    "tasks/refund/environment/data.txt": "mine",
  });
  await project.cli(["materialize"]);
  project.write({
    [`tasks/notify/${WRAPPER}`]: "edited",
    ...cellFiles("mail", "mcp", "mcp_servers: [{name: mail, url: 'https://new.test'}]"),
  });
  rmSync(join(project.dir, "apps/shop/mcp"), { recursive: true });
  await project.cli(["materialize"]);
  expect(project.glob(`tasks/*/${WRAPPER}`)).toEqual([`tasks/notify/${WRAPPER}`]);
  expect(project.read("tasks/refund/environment/wrappers/mail/mcp/mail-mcp-proxy")).toContain("https://new.test");
  expect(["data.txt", ".gitignore"].map((name) => project.read(`tasks/refund/environment/${name}`))).toEqual([
    "mine",
    "mine\n",
  ]);
});

test("a task with a Dockerfile of its own is left as it is", async () => {
  const project = shopProject({
    "tasks/buy/environment/Dockerfile": "FROM scratch\nCOPY . toolbox/ /app/\n",
    "tasks/buy/environment/toolbox/mine": "",
  });
  await project.cli(["materialize"]);
  expect(project.glob("tasks/buy/environment/**")).toEqual([
    "tasks/buy/environment/Dockerfile",
    "tasks/buy/environment/toolbox/mine",
  ]);
});

test("an edited Dockerfile gets the files that it copies in a fresh clone too", async () => {
  const project = shopProject();
  await project.cli(["materialize", "tasks/buy"]);
  const edited = `${project.read("tasks/buy/environment/Dockerfile")}RUN true\n`;
  project.write({ "tasks/buy/environment/Dockerfile": edited, "tasks/notify/environment/Dockerfile": edited });
  await project.cli(["materialize"]);
  expect(contents(project, "notify")).toEqual(contents(project, "buy"));
  expect(project.read("tasks/notify/environment/Dockerfile")).toBe(edited);
});
