import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { cheapProject, PAID, RUN } from "../run/support.ts";
import { CLI } from "../support/project.ts";

// The disk is a small tmpfs in a mount namespace of the test's own, so the runs on it are copied out at the end.
// Only the real root may resize it, so a file holds all but 12 MB until there is to be room.
const SCRIPT = `mount -t tmpfs -o size=64m tmpfs small && head -c 52M /dev/zero > small/filler || exit
for step in fills "is full" "has room"; do
  [ "$step" = "has room" ] && rm small/filler
  "$@" -o small/jobs > /dev/null 2> "$step.err"
  echo $?
done
cp -r small/jobs jobs`;

test("a full disk gives a clear error, starts no trial that it cannot save, and leaves finished ones whole", async () => {
  const { dir, read, records, acted } = cheapProject(`connector: cli\nn_attempts: 2\nn_concurrent_trials: 1\n${PAID}`, {
    acts: "pass\nflood",
  });
  mkdirSync(join(dir, "small"));
  const { stdout } = await execa("unshare", ["-rm", "sh", "-c", SCRIPT, "sh", process.execPath, CLI, ...RUN], {
    cwd: dir,
  });
  expect(stdout.split("\n")).toEqual(["3", "3", "0"]);
  for (const step of ["fills", "is full"]) {
    expect(read(`${step}.err`)).toMatch(/^The disk is full: .*Free some space\.\nFinished trials are kept.*\n$/m);
  }
  expect(read("has room.err")).toContain("Reusing 1 finished trial");
  expect(acted()).toEqual(["pass", "flood", "pass"]);
  expect(records()).toMatchObject([{ outcome: "passed" }, { outcome: "passed" }]);
});
