import { expect, test } from "vitest";
import { cheapProject, PAID, RUN } from "../run/support.ts";
import { startCloud } from "../stand-ins/cloud/index.ts";

/** The stand-in cloud, but its first two downloads of a folder fail. Its later ones call themselves, as E2B's do. */
const FLAKY = `from stand_in_cloud import Cloud

class Flaky(Cloud):
    failures = 0

    async def download_dir(self, source_dir, target_dir, nested=False):
        if self.failures < 2:
            self.failures += 1
            await self._api("exec", request={"command": f"touch /tmp/failed-{self.failures}"})
            raise RuntimeError("the line is down")
        await (super().download_dir(source_dir, target_dir) if nested else self.download_dir(source_dir, target_dir, True))
`;

test("saves that fail give the trial one warning, and change nothing else", async () => {
  const cloud = await startCloud();
  const project = cheapProject(`connector: cli\n${PAID}`, { "flaky.py": FLAKY });
  const wait = "until [ -e /tmp/failed-2 ]; do sleep 0.1; done; echo done >/logs/agent/done.txt";
  project.write({ "paid.py": project.read("paid.py").replace('exec("sleep 600")', `exec("${wait}")`), acts: "wait" });

  const { exitCode, stderr } = await project.cli([...RUN, "-e", "flaky:Flaky"], { env: cloud.env });
  expect(exitCode, stderr).toBe(0);
  const warnings = [expect.stringMatching(/^A save of the running trial failed.*: the line is down$/)];
  expect(project.records()).toMatchObject([{ outcome: "passed", warnings }]);
  expect(project.glob("jobs/*/*/*/agent/done.txt").map(project.read)).toEqual(["done\n"]);
});
