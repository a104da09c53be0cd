import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import fc from "fast-check";
import { expect, test } from "vitest";
import { createRedactor } from "../../src/secrets/redactor.ts";
import { isWorthHiding, looksLikeToken, placeholderFor } from "../../src/secrets/shape.ts";

const seeded = { seed: 4, numRuns: 300 };
const TAIL = "Zq81LmXw4Rt7Yb2Nc5Vd9Kf3";
const secret = fc.stringMatching(/^[a-z0-9][\w+/=&é -]{14,40}[a-z0-9]$/).filter(isWorthHiding);
const json = (text: string) => JSON.stringify(text).slice(1, -1);
const encoders = [
  String,
  encodeURIComponent,
  json,
  (text) => json(json(text)),
  (text) => new URLSearchParams({ a: text }).toString().slice(2),
];

function throughStream(redactor, bytes: Buffer, cuts: number[]) {
  const places = [0, ...cuts.map((cut) => cut % (bytes.length + 1)).sort((a, b) => a - b)];
  return buffer(
    Readable.from(places.map((place, index) => bytes.subarray(place, places[index + 1]))).pipe(redactor.stream()),
  );
}

test("a value is hidden in each text form, wherever chunks split it", async () => {
  const awkward = fc.tuple(secret, fc.constantFrom("", '"x', "\\x", "\nx")).map((parts) => parts.join(""));
  await fc.assert(
    fc.asyncProperty(awkward, fc.constantFrom(...encoders), fc.array(fc.nat()), async (value, encode, cuts) => {
      const input = Buffer.from(`<${encode(value)}|${encode(value)}`);
      expect(String(await throughStream(createRedactor({ values: [value], prefixes: [] }), input, cuts))).toBe(
        "<[REDACTED]|[REDACTED]",
      );
    }),
    seeded,
  );
});

test("the start of a value is hidden where a text is cut off in it", async () => {
  const redactor = createRedactor({ values: [TAIL], prefixes: [] });
  const cut = `KEY=${TAIL.slice(0, 20)}`;
  expect([redactor.text(cut), String(await throughStream(redactor, Buffer.from(cut), [9]))]).toEqual([
    "KEY=[REDACTED]",
    "KEY=[REDACTED]",
  ]);
  expect(redactor.text(`KEY=${TAIL.slice(0, 3)}`)).toBe("KEY=Zq8");
});

test("a value is hidden in base64 at every alignment", () => {
  fc.assert(
    fc.property(
      secret,
      fc.string(),
      fc.string(),
      fc.constantFrom("base64", "base64url"),
      (value, before, after, encoding) => {
        const output = createRedactor({ values: [value], prefixes: [] }).text(
          Buffer.from(before + value + after).toString(encoding),
        );
        expect(output.replace("[REDACTED]", "").length).toBeLessThanOrEqual(((before + after).length * 4) / 3 + 5);
      },
    ),
    seeded,
  );
});

test("a stream gives what the whole text gives", async () => {
  const values = ["abcdabcd12", "abcdabcd1234", "1234wxyz!"];
  const redactor = createRedactor({ values, prefixes: ["ntn_", "sk-"] });
  const piece = fc.constantFrom(
    ...values,
    "abcd",
    "ntn_",
    "sk-",
    "ta",
    TAIL,
    "\\",
    "\\u0",
    " ",
    "é",
    "wxyz!",
    "a".repeat(200),
  );
  await fc.assert(
    fc.asyncProperty(
      fc.array(piece, { maxLength: 30 }),
      fc.array(fc.nat(), { maxLength: 40, size: "max" }),
      async (pieces, cuts) => {
        const text = pieces.join("");
        expect(String(await throughStream(redactor, Buffer.from(text), cuts))).toBe(redactor.text(text));
      },
    ),
    { ...seeded, numRuns: 1000 },
  );
});

test("bytes without a secret pass unchanged, UTF-8 or not", async () => {
  const redactor = createRedactor({ values: [TAIL], prefixes: ["ghp_"] });
  await fc.assert(
    fc.asyncProperty(fc.uint8Array({ size: "large" }), fc.array(fc.nat()), async (bytes, cuts) => {
      expect(await throughStream(redactor, Buffer.from(bytes), cuts)).toEqual(Buffer.from(bytes));
    }),
    seeded,
  );
});

test("JSON stays valid where a match starts inside an escape, or is a number", () => {
  const redactor = createRedactor({ values: ["001fabcdefgh", "73920481756"], prefixes: ["ntn_"] });
  const text = JSON.stringify([`\ntn_${TAIL}`, `\\ntn_${TAIL}`, "\x1fabcdefgh", 73920481756]);
  expect(JSON.parse(redactor.text(text))).toEqual(["\n[REDACTED]", "\\n[REDACTED]", "\x1f[REDACTED]", 99999999999]);
});

test("a stream holds back only what could start a secret", () => {
  const stream = createRedactor({ values: [TAIL], prefixes: ["ghp_"] }).stream();
  const passed = ["a line\n", "then Zq8", "!", " ghp_ab", "\n"].map((chunk) =>
    stream.write(chunk) ? String(stream.read()) : "",
  );
  expect(passed).toEqual(["a line\n", "then ", "Zq8!", " ", "ghp_ab\n"]);
});

test("a prefix counts only before a token's tail", () => {
  const { text } = createRedactor({ values: [], prefixes: ["secret_", "sk-", "github_pat_"] });
  const ordinary = `secret_scanning_push_protection task-${TAIL}`;
  expect(text(ordinary)).toBe(ordinary);
  expect(text(`secret_${TAIL} sk-ant-api03-${TAIL}-x github_pat_${TAIL}_${TAIL}.`)).toBe(
    "[REDACTED] [REDACTED] [REDACTED].",
  );
});

test("short and common values mangle nothing", () => {
  const values = ["", "1", "true", "password", "postgres", "not-needed", "00000000"];
  expect(createRedactor({ values, prefixes: [] }).text(values.join(" "))).toBe(values.join(" "));
});

test("a placeholder has the token's shape, and is new each time", () => {
  const token = `github_pat_${TAIL}_${TAIL}`;
  const [one, two] = [0, 1].map(() => placeholderFor(token, ["github_", "github_pat_"]));
  expect(one).toMatch(/^github_pat_[A-Za-z0-9]{24}_[A-Za-z0-9]{24}$/);
  expect(looksLikeToken(one, ["github_pat_"])).toBe(true);
  expect(new Set([token, one, two]).size).toBe(3);
});
