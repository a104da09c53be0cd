import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { answerIn } from "../../src/base/answer.ts";
import { expectedFrom, matches, mismatch } from "../../src/base/match.ts";
import { fillJson, fillText, literal, namesIn } from "../../src/base/placeholders.ts";

const SEEDED = { seed: 18, numRuns: 300 };
const passes = (expected, message) => mismatch(expected, message) === undefined;

const word = fc.stringMatching(/^[b-z][b-z0-9]{0,7}$/);
const phrase = fc.array(word, { minLength: 1, maxLength: 3 }).map((words) => words.join(" "));
const amount = fc.integer({ min: -1e11, max: 1e11 }).map((cents) => cents / 100);
const value = fc.oneof(phrase, amount);
const dress = fc.constantFrom(
  ["", ""],
  ["**", "**"],
  ["`", "`"],
  ['"', '"'],
  ["“", "”"],
  ["**`", "`**"],
  ["*", "*."],
  ["\n```text\n", "\n```"],
  ["", ".\n"],
);
const label = fc.constantFrom(
  ["Answer: ", ""],
  ["**Answer:** ", ""],
  ["**Answer**: ", ""],
  ["## Final Answer:\n", ""],
  ["answer: ", ""],
  ["`Answer:` ", ""],
  ["```\nAnswer: ", "\n```"],
);
const reply = fc.tuple(fc.string(), label, dress).map(
  ([before, [start, end], [open, close]]) =>
    (text) =>
      `${before}\n\n${start}${open}${text}${close}${end}`,
);
const layout = fc.constantFrom(
  (items) => items.join(", "),
  (items) => items.map((item) => `\n- ${item}`).join(""),
  (items) => items.map((item, index) => `\n${index + 1}. **${item}**`).join(""),
  (items) => items.map((item) => `\`${item}\``).join("; "),
  (items) => [items.slice(0, -1).join(", "), items.at(-1)].filter((part) => part !== "").join(", and "),
  (items) => JSON.stringify(items),
);

describe("properties", () => {
  test("the right value passes in any dress, and no other value does", () => {
    fc.assert(
      fc.property(value, value, reply, (right, other, say) => {
        expect(passes(right, say(right))).toBe(true);
        expect(passes(right, say(other))).toBe(right === other);
      }),
      SEEDED,
    );
  });

  test("a number passes as money, and one cent more does not", () => {
    const money = (number) => number.toLocaleString("en-US", { style: "currency", currency: "USD" });
    fc.assert(
      fc.property(amount, reply, (number, say) => {
        expect(passes(number, say(money(number)))).toBe(true);
        expect(passes(number, say(money(number + 0.01)))).toBe(false);
      }),
      SEEDED,
    );
  });

  test("several candidates never pass", () => {
    const joint = fc.constantFrom(", ", " or ", " / ", "\n", " and ", "; ", " ", "\n- ");
    fc.assert(
      fc.property(value, value, joint, reply, (right, other, between, say) => {
        for (const expected of [right, [right]]) {
          expect(passes(expected, say([right, other].join(between)))).toBe(false);
          expect(passes(expected, say([other, right].join(between)))).toBe(false);
        }
      }),
      SEEDED,
    );
  });

  test("a list passes in any order and layout, but not with an item more, fewer or twice", () => {
    const item = fc.oneof(
      value,
      fc.tuple(word, word).map((words) => `${words[0]}_, _${words[1]}`),
    );
    fc.assert(
      fc.property(fc.uniqueArray(item, { minLength: 3, maxLength: 8 }), layout, ([extra, ...items], lay) => {
        const says = (list) => passes(items, `Answer: ${lay(list)}`);
        expect(says(items.toReversed())).toBe(true);
        expect([[...items, extra], items.slice(1), [...items, items[0]]].map(says)).toEqual([false, false, false]);
      }),
      SEEDED,
    );
  });

  test("JSON passes however it is laid out", () => {
    fc.assert(
      fc.property(fc.json({ maxDepth: 3 }), (text) => {
        fc.pre(!/\d{16}|answer|```|-0\b/i.test(text));
        const json = JSON.parse(text);
        expect(passes({ json }, `Answer:\n\`\`\`json\n${JSON.stringify(json, null, 2)}\n\`\`\``)).toBe(true);
        expect(passes({ json }, `Answer: ${JSON.stringify([json])}`)).toBe(false);
      }),
      SEEDED,
    );
  });

  test("a value is put in as it is, and a literal text is left alone", () => {
    const text = fc
      .array(fc.oneof(fc.string(), fc.constantFrom("{{a}}", "{{ b.c }}", "$&", "\\{{a}}")))
      .map((parts) => parts.join(" "));
    fc.assert(
      fc.property(text, (given) => {
        expect(fillText("<{{a}}>", { a: given })).toBe(`<${given}>`);
        expect([namesIn(literal(given)), fillText(literal(given), {})]).toEqual([[], given]);
      }),
      SEEDED,
    );
  });
});

test.each([
  [1834.2, "$1,834.2", true],
  [1834.2, "1834.20 USD", true],
  [1834.2, "about 1834.20", false],
  [1834.2, "18,34.2", false],
  [-5, "−$5", true],
  [5, "-5", false],
  [5, "5 million", false],
  [5, "~~5~~", false],
  [7, "#7", true],
  [-5, "–5", true],
  [100, "> 100", false],
  ["open", "> open", true],
  [42, "$\\boxed{42}$", true],
  [42, "\\(42\\)", true],
  [42, "$\\boxed{42}$ or $\\boxed{43}$", false],
  ["ENG-7", "ENG\u20117", true],
  ["1834.20", "$1,834.20", true],
  ["1.10", "1.1", false],
  ["$12.50", "12.5", true],
  ["$12.50", "€12.50", false],
  ["85%", "85.1", false],
  ["007", "7", false],
  ["007", "007", true],
  ["12345678901234567890", "12345678901234567891", false],
  ["Open", "open", true],
  ["open", "not open", false],
  ["__init__", "`__init__`", true],
  ["a_b", "a\\_b", true],
  ["Café", "Cafe\u0301", true],
  ["Café", "Cafe", false],
  ["Fix it.", "Fix it", true],
  ["ENG-7", "[ENG-7](https://example.com/7)", true],
  ["x", "x\n\nOr perhaps y.", false],
  [[1200, 3400], "3,400, 1,200", true],
  [[1, 2, 3], "1,2,3", true],
  [["a", "b"], "[b, a]", true],
  [["Tom and Jerry", "Up"], "Up and Tom and Jerry", true],
  [["a", "b"], "a or b", false],
  [{ matches: "v\\d+|none" }, "**v12**", true],
  [{ matches: "v\\d+|none" }, "v12 or v13", false],
  [{ matches: "v.*" }, "v12\nv13", false],
  [{ number: 0.3, within: 0.1 }, "0.4", true],
  [{ number: 0.3, within: 0.1 }, "0.41", false],
  [{ json: { a: 1, b: [2, 3] } }, '{"b": [2, 3], "a": 1.0}', true],
  [{ json: { b: [2, 3] } }, '{"b": [3, 2]}', false],
  [{ json: { id: "9007199254740993" } }, '{"id": 9007199254740992}', false],
])("%j against %j is %s", (expected, answer, verdict) => {
  expect(matches(expected, answer)).toBe(verdict);
});

test.each([
  ["Answer: 1\nNo, wait.\nAnswer: 2", "2"],
  ["**Answer: 42**", "42"],
  ["So the **Answer: 42**.", "42"],
  ["It is in `_id`. Answer: `x`", "`x`"],
  ["See a_b. Answer: c_", "c_"],
  ["Answer: the answer: none", "the answer: none"],
  ["It is 42.", undefined],
])("the answer in %j is %j", (message, answer) => {
  expect(answerIn(message)).toBe(answer);
});

test.each([
  ["41\n", 41],
  ["007\n", "007"],
  ['"1.10"', "1.10"],
  ["12e456", "12e456"],
  ["12345678901234567890", "12345678901234567890"],
  ["a\n2\n", ["a", 2]],
  ['[\n "a",\n true\n]', ["a", "true"]],
  ['{"a": 1}', { json: { a: 1 } }],
])("a command that prints %j expects %j", (printed, expected) => {
  expect(expectedFrom(printed)).toEqual(expected);
});

test("a mismatch says what was expected and what came", () => {
  expect(mismatch(7, "Answer: 8")).toBe('Expected 7, got "8".');
  expect(mismatch(["a"], "It is a")).toBe(
    'Expected ["a"] in any order, but the final message has no "Answer:". It is "It is a".',
  );
  expect(mismatch("a", "")).toBe('Expected "a", but there was no final message.');
  expect(mismatch("a", `Answer: ${"word ".repeat(200_000)}`).length).toBeLessThan(400);
});

test("a text that is only a placeholder keeps the value's type", () => {
  const values = { id: 41, order: { tags: ["a"] } };
  expect(fillJson({ id: "{{id}}", text: "#{{id}}", tags: "{{order.tags}}" }, values)).toEqual({
    id: 41,
    text: "#41",
    tags: ["a"],
  });
  expect(() => fillText("{{constructor}}", values)).toThrow("no value for {{constructor}}");
});
