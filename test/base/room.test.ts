import fc from "fast-check";
import { expect, test } from "vitest";
import { filesBeyond } from "../../src/base/room.ts";

const MB = 2 ** 20;

test("what is kept fits, and no number of other files costs a log that fits by itself", () => {
  const others = fc.array(fc.nat(20 * MB), { maxLength: 200, size: "max" });
  const property = fc.property(others, fc.nat(10 * MB), (sizes, logBytes) => {
    const log = { path: "agent/sessions/main.jsonl", bytes: logBytes };
    const files = [...sizes.map((bytes, index) => ({ path: `artifacts/${index}.json`, bytes })), log];
    const beyond = filesBeyond(files, { fileBytes: 10 * MB, totalBytes: 50 * MB });
    const kept = files.filter((file) => !beyond.includes(file));
    const total = kept.reduce((sum, { bytes }) => sum + bytes, 0);
    expect(kept).toContain(log);
    expect(Math.max(...kept.map(({ bytes }) => bytes))).toBeLessThanOrEqual(10 * MB);
    expect(total).toBeLessThanOrEqual(50 * MB);
    // Nothing is left out that would have fitted, but for the rounding to blocks.
    expect(beyond.filter(({ bytes }) => bytes <= 10 * MB && total + bytes < 49 * MB)).toEqual([]);
  });
  fc.assert(property, { seed: 4, numRuns: 100 });
});
