import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { withValues } from "../../src/project/shell-values.ts";
import { tempDir } from "../support/project.ts";

/** Each prints <value>, with what follows it after that. */
const PLACES = [
  ["printf '<%s>' {{v}}"],
  ["printf %s '<'{{ v }}'>'"],
  ['printf %s "<{{v}}>"'],
  ["printf %s '<{{v}}>'"],
  ["printf %s $'<{{v}}>'"],
  [`printf %s "$(printf %s '<{{v}}>')"`],
  ['printf %s "`printf %s "<{{v}}>"`"'],
  ['printf %s "<${unset:-{{v}}}>"'],
  ['x={{v}}; [[ $x == {{v}} ]] && printf %s "<$x>"'],
  ["cat <<END | head -c -1\n<{{v}}>\nEND"],
  [`sh -c 'printf "<%s>" "$1"' sh {{v}} # it's {{v}}`],
  [`printf %s "<{{v}}>" '\\{{v}}'`, "{{v}}"],
];

test("a value stays text wherever it stands in a script", () => {
  const cwd = tempDir();
  const { script, values, flaw } = withValues(PLACES.map(([shell]) => shell).join("\n"));
  const code = fc.constantFrom(
    "$(touch x)",
    "`touch x`",
    "'; touch x; '",
    '"; touch x; "',
    "\nEND\ntouch x",
    "*",
    "$HOME",
    "\\",
  );
  expect(flaw).toBeUndefined();
  fc.assert(
    fc.property(fc.array(fc.oneof(code, fc.string())), (parts) => {
      const value = parts.join("");
      const env = { ...process.env, ...Object.fromEntries(values.map((_, index) => [`ce_value_${index}`, value])) };
      const printed = execFileSync("bash", ["-ec", script], { cwd, env, encoding: "utf8" });
      expect(printed).toBe(PLACES.map(([, after = ""]) => `<${value}>${after}`).join(""));
    }),
    { seed: 18, numRuns: 40 },
  );
  expect(readdirSync(cwd)).toEqual([]);
});

test.each([
  [`jq -e '.a == "{{v}}"'`, true],
  ['jq --arg a b ".a == \\"{{v}}\\""', true],
  [`jq --arg a '"{{v}}"' .`, false],
  [`jq '.a == "" and .b == {{v}}'`, false],
])("whether jq reads the value from a variable in `%s` is %s", (shell, reads) => {
  expect(/^export ce_value_0\n.*"\\\(env.ce_value_0\)/.test(withValues(shell).script)).toBe(reads);
});

test("a dollar sign before a value is text", () => {
  const { script } = withValues(`echo \${{v}} "\${{v}}" '\${{v}}'`);
  const env = { ...process.env, ce_value_0: "1", ce_value_1: "2", ce_value_2: "3" };
  expect(execFileSync("bash", ["-c", script], { env, encoding: "utf8" })).toBe("$1 $2 $3\n");
});

test.each([
  "echo $(( {{n}} + 1 ))",
  "(( {{n}} > 1 ))",
  "[[ {{n}} -eq 1 ]]",
  'echo "${list[{{n}}]}"',
  'echo "${text:{{n}}}"',
  "let x={{n}}",
  "for ((i = 0; i < {{n}}; i++)); do :; done",
])("in `%s` bash computes with the value, so it must be a whole number", (shell) => {
  expect(withValues(shell).values).toEqual([{ name: "n", integer: true }]);
});

test.each([
  "eval echo {{v}}",
  'bash -ec "echo {{v}}"',
  "cat <<'END'\n{{v}}\nEND",
  "timeout 5 bash -c 'echo {{v}}'",
  "sh -ce -- 'echo {{v}}'",
  "bash -e <<END\necho {{v}}\nEND",
  "sh <<<'echo {{v}}'",
])("`%s` is refused", (shell) => {
  expect(withValues(shell).flaw).toMatch(/^\{\{v\}\} (would be run|stands in)/);
});
