import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { fillText } from "../../src/base/placeholders.ts";
import { readProject } from "../../src/project/project.ts";
import { parseSuite } from "../../src/project/suite.ts";
import { suiteFromXml } from "../../src/scaffold/import-xml.ts";
import { tempProject } from "../support/project.ts";
import { shopProject } from "../support/shop.ts";

const pair = (question, answer) => `<qa_pair><question>${question}</question><answer>${answer}</answer></qa_pair>`;

/** Each task's question and answer, as a trial gets them. */
function readBack(project, suite) {
  const problems = [];
  const tasks = parseSuite(suite, join(project.dir, "tasks/shop.yaml"), readProject(project.dir, problems), problems);
  expect(problems).toEqual([]);
  const filled = (value) => (typeof value === "string" ? fillText(value, {}) : value);
  return tasks.map(({ short: { entry } }) => [filled(entry.ask), filled(entry.expect)]);
}

test("import writes a suite that plans, from a file as people save it, and overwrites nothing", async () => {
  const xml = `\uFEFF<?xml version="1.0" encoding="UTF-8"?>
<evaluation>
  <!-- ${pair("Left out?", "yes")} -->
  <qa_pair>
    <question>Which team is R&amp;D&#39;s
      neighbour?</question>
    <answer> <![CDATA[<Core>]]> </answer>
  </qa_pair>
  <hard>${["1834", "007", "1.10", "no", "12345678901234567890"].map((answer) => pair("What is {{it}}?", answer)).join("")}</hard>
</evaluation>`;
  const project = shopProject({ "evaluation.xml": xml.replaceAll("\n", "\r\n") });
  const run = (...flags) => project.cli(["import", "evaluation.xml", "--app", "shop", ...flags]);

  expect((await run()).stdout).toContain("It has 6 tasks.");
  expect(readBack(project, project.read("tasks/shop-imported.yaml"))).toEqual([
    ["Which team is R&D's\nneighbour?", "<Core>"],
    ...[1834, "007", "1.10", "no", "12345678901234567890"].map((answer) => ["What is {{it}}?", answer]),
  ]);
  expect(project.plan("connector: mcp\ntasks: [tasks/shop-imported.yaml]\n").trials).toBe(6);
  expect((await run()).stdout).toContain("Wrote tasks/shop-imported-2.yaml");
  expect(await run("--out", "tasks/shop-imported.yaml")).toMatchObject({ exitCode: 2 });
});

test.each([
  [`<evaluation>\n${pair("R&D?", "x")}</evaluation>`, /e\.xml:2: is not XML.*&amp;/],
  [`<!DOCTYPE e [<!ENTITY x SYSTEM "other.txt">]><e>${pair("&x;", "x")}</e>`, /e\.xml:1: is not XML/],
  ["<evaluation/>", /has no <qa_pair>/],
  [`<e>${pair("a", "b")}\n\n<qa_pair><question>c</question></qa_pair></e>`, /e\.xml:3: .*one <answer>/],
  [`<e>${pair("Is <b>this</b> it?", "x")}</e>`, /holds an element/],
  ["<e>".repeat(100_000), /nested too deeply/],
])("a bad file is refused with its place (%#)", (xml, message) => {
  expect(() => suiteFromXml(join(tempProject({ "e.xml": xml }).dir, "e.xml"), "shop")).toThrow(message);
});

test("any question and answer read back as the same text", () => {
  const project = shopProject();
  const pieces = fc.constantFrom(
    ..."a:#-'\"\\&<>*![]{}|%@`~é ",
    "\n",
    "{{x}}",
    "${X}",
    "no",
    "null",
    "0x1F",
    "1e3",
    "\u0085",
  );
  const text = fc
    .string({ unit: pieces, minLength: 1, maxLength: 6 })
    .map((value) => value.trim().replace(/\n +/g, "\n"))
    .filter(Boolean);
  const escaped = (value) => value.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
  const rows = fc.sample(fc.tuple(text, text), { seed: 1, numRuns: 500 });
  project.write({ "e.xml": `<e>${rows.map((row) => pair(...row.map(escaped))).join("")}</e>` });
  expect(readBack(project, suiteFromXml(join(project.dir, "e.xml"), "shop").content)).toEqual(rows);
});
