import { expect, test } from "vitest";
import { readTranscript } from "../../src/meter/transcript.ts";
import { bash, trajectoryOf, writeTrial } from "../support/job.ts";
import { tempDir } from "../support/project.ts";

const read = (trial) => readTranscript(writeTrial(tempDir(), trial));

test("a transcript has the turns, their calls and the verifier's output", async () => {
  const step = bash("ls", { failed: true, metrics: { prompt_tokens: 9 }, extra: { is_sidechain: true } });
  const calls = [{ name: "Bash", input: '{"command":"ls"}', output: "ok", failed: true }];
  expect(await read({ trajectory: trajectoryOf([step]), files: { "verifier/test-stdout.txt": "fine" } })).toEqual({
    turns: [
      { source: "user", text: "Do the task.", delegated: false, context_tokens: null, calls: [] },
      { source: "agent", text: "", delegated: true, context_tokens: 9, calls },
    ],
    verifier_output: "fine",
    truncated: false,
  });
});

test("a long one is cut to size, and keeps its end", async () => {
  const steps = Array.from({ length: 1000 }, (_, index) => bash(`step ${index}`, { output: "x".repeat(5000) }));
  const transcript = await read({ trajectory: trajectoryOf(steps) });
  expect(transcript.truncated).toBe(true);
  expect(transcript.turns.at(-1).calls[0].input).toContain("step 999");
  expect(JSON.stringify(transcript).length).toBeLessThan(500_000);
});

test("a corrupt trajectory is named in its place", async () => {
  const { turns } = await read({ files: { "agent/trajectory.json": "{" } });
  expect(turns).toMatchObject([{ source: "system", text: expect.stringContaining("trajectory.json") }]);
});
