import { test } from "vitest";
import { checkRegrading } from "../support/regrade.ts";
import { withEngine } from "./support.ts";

withEngine(() => {
  test("corrected checks are run on what each trial kept, and never on anything else", async () => {
    await checkRegrading("docker", ["serves", "large-unread", "scrubbed"]);
  });
});
