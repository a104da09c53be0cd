import { test } from "vitest";
import { checkEscapes, checkOwnArm } from "../support/git-app.ts";
import { withEngine } from "./support.ts";

withEngine(() => {
  test("an app's program is an escape by its path or npx, and the cell's own servers may run it", () =>
    checkEscapes("docker"));

  test("in its own arm, an app's program is one call by any way", () => checkOwnArm("docker"));
});
