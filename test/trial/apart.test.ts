import { test } from "vitest";
import { checkTampering, checkWhatItSees } from "../support/apart.ts";

test("tampering wins only where the task shares its sandbox with the verifier", () => checkTampering("local"));

test("the verifier gets the agent's files, servers, final message and calls", () => checkWhatItSees("local"));
