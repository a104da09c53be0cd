import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import { renderWrapper } from "../../src/generate/scripts.ts";

const tricky = fc.constantFrom("'", '"', "\\", "$(echo x)", "`echo x`", "${A}", "\n", "{{app}}", "$&", "#", " ", "é");
const text = fc.array(fc.oneof(tricky, fc.string()), { minLength: 1 }).map((parts) => `a${parts.join("")}`);

/** The words that bash hands to the tap. */
function wordsOf(wrapper) {
  const script = `source() { printf '%s\\0' "\${@:3}"; }\n${wrapper}`;
  return execFileSync("bash", ["-c", script], { encoding: "utf8" }).split("\0").slice(0, -1);
}

test("any name, URL or header stays text", () => {
  const property = fc.property(text, text, text, text, (app, name, url, value) => {
    const words = wordsOf(renderWrapper(app, { name, url, headers: { "X-A": value }, args: [] }));
    expect(words.slice(0, 7)).toEqual([app, name, "mcp-remote", url, "--header", `X-A:${value}`, "--transport"]);
  });
  fc.assert(property, { seed: 1 });
});

test("any command or argument stays text", () => {
  const property = fc.property(text, fc.array(fc.oneof(text, fc.constant(""))), (command, args) => {
    expect(wordsOf(renderWrapper("a", { name: "b", command, args, headers: {} }))).toEqual([
      "a",
      "b",
      command,
      ...args,
    ]);
  });
  fc.assert(property, { seed: 1 });
});
