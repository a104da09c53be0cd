import { expect, test } from "vitest";
import { meter } from "../support/meter.ts";

const hit = (resource, byTask) => ({ observed: { limitsHit: [{ resource, amount: 256, byTask }] } });
const KILLED = { exception: "NonZeroAgentExitCodeError", output_tokens: 10, reward: 0 };

test("a harness that the task's memory limit killed has failed, and not erred", async () => {
  const failed = { outcome: "failed", cause: "memory limit", limit: "memory", started: true };
  expect(await meter(KILLED, hit("memory", true))).toMatchObject(failed);
});

test("a harness that never got to work under the task's limit had no fair start, and the limit is named", async () => {
  const record = await meter({ ...KILLED, output_tokens: null }, hit("memory", true));
  expect(record).toMatchObject({ outcome: "error", started: false, warnings: [expect.stringContaining("256 MB")] });
});

test.each(["memory", "storage", "process"])("our own %s limit is an error, whatever else happened", async (name) => {
  const error = { outcome: "error", cause: `default ${name} limit`, error: { retryable: false } };
  const fault = { cause: "sandbox", message: "It broke.", retryable: true };
  for (const trial of [{}, KILLED]) expect(await meter(trial, hit(name, false))).toMatchObject(error);
  expect(await meter({}, { ...hit(name, false), fault })).toMatchObject(error);
});
