import { test } from "vitest";
import { checkTampering, checkWhatItSees } from "../support/apart.ts";
import { withEngine } from "./support.ts";

withEngine(() => {
  test("tampering wins only where the task shares its container with the verifier", () => checkTampering("docker"));

  test("the verifier gets the agent's files, servers, final message and calls", () => checkWhatItSees("docker"));
});
