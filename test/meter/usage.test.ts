import { calcPrice } from "@pydantic/genai-prices";
import { expect, test } from "vitest";
import { bash, trajectoryOf } from "../support/job.ts";
import { meter } from "../support/meter.ts";

const step = (prompt_tokens, more) => bash("ls", { metrics: { prompt_tokens, completion_tokens: 10 }, ...more });

test("a model call whose metrics repeat over several steps counts once", async () => {
  const { usage } = await meter({ input_tokens: 400, trajectory: trajectoryOf([step(100), step(100), step(200)]) });
  expect(usage).toMatchObject({ input_tokens: 300, output_tokens: 20, turns: 2 });
});

test("separate calls with equal counts both count", async () => {
  const trajectory = trajectoryOf([step(100, { llm_call_count: 1 }), step(100, { llm_call_count: 1 })]);
  expect((await meter({ trajectory })).usage).toMatchObject({ input_tokens: 200, turns: 2 });
});

test("a resumed session's earlier turns count once", async () => {
  const session = (steps) => ({ ...trajectoryOf([]), steps: trajectoryOf(steps).steps.slice(1) });
  const first = step(100, { timestamp: "2026-01-01T00:00:00Z" });
  const files = {
    "steps/step-1/agent/trajectory.json": session([first]),
    "steps/step-2/agent/trajectory.json": session([first, step(200)]),
  };
  const { usage } = await meter({ steps: [{ input_tokens: 100 }, { input_tokens: 300 }], files });
  expect(usage).toMatchObject({ input_tokens: 300, turns: 2 });
});

test("the harness's cost stands", async () => {
  const { usage } = await meter({ input_tokens: 1000, cost_usd: 7 }, { model: "anthropic/claude-sonnet-4-5" });
  expect(usage).toMatchObject({ cost_usd: 7, cost_estimated: false });
});

test("a missing cost is estimated call by call, so that many short requests miss the price of a long one", async () => {
  const trajectory = trajectoryOf([step(150_000), step(160_000)]);
  const { usage } = await meter({ trajectory }, { model: "google/gemini-2.5-pro" });
  const price = (input_tokens) => calcPrice({ input_tokens, output_tokens: 10 }, "gemini-2.5-pro").total_price;
  expect(usage.cost_estimated).toBe(true);
  expect(usage.cost_usd).toBeCloseTo(price(150_000) + price(160_000));
});

test("the cost of an unknown model is unknown", async () => {
  const { usage } = await meter({ input_tokens: 1000 }, { model: "ollama/home-made" });
  expect(usage).toMatchObject({ cost_usd: null, cost_estimated: false, turns: null });
});
