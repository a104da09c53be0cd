import { test } from "vitest";
import { checkMultiStep } from "../support/multi-step.ts";

test("a task's steps share one setup and one teardown, and each step's result counts", () => checkMultiStep("local"));
