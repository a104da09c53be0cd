import { distinct } from "../../base/collections.ts";
import { counted } from "../../base/strings.ts";
import { bytes, shorten } from "../format.ts";
import type { ArmSummary, ErrorGroup, EscapeGroup, ToolSummary } from "../model.ts";
import { resultsSection } from "./context.ts";
import { type Column, ifAny, type Section, section } from "./section.ts";

const ARM: Column<{ arm: string }> = { head: "arm", align: "left", entry: ({ arm }) => arm };

export function errorSection(errors: ErrorGroup[]): Section[] {
  return section("Errors, left out of every rate", errors, [
    ARM,
    { head: "cause", align: "left", entry: ({ cause }) => ({ text: cause, tone: "warning" }) },
    { head: "trials", entry: ({ trials }) => String(trials) },
    { head: "for example", align: "left", entry: ({ example }) => shorten(example.message, 400) },
  ]);
}

export function escapeSection(escapes: EscapeGroup[], most: number): Section[] {
  const columns: Column<EscapeGroup>[] = [
    ARM,
    { head: "succeeded", entry: ({ succeeded }) => ifAny(succeeded, "bad") },
    { head: "blocked", entry: ({ blocked }) => ifAny(blocked) },
    { head: "way", align: "left", entry: ({ app, way, detail }) => `${app} by ${way}: ${shorten(detail, 120)}` },
  ];
  const more = escapes.length > most ? [`${counted(escapes.length - most, "other way")} in the JSON.`] : [];
  return section("Escapes", escapes.slice(0, most), columns, more);
}

export function toolSections(tools: ToolSummary[], arms: ArmSummary[], most: number): Section[] {
  const hasApps = distinct(tools.map((tool) => tool.app)).length > 1;
  const tool: Column<ToolSummary> = {
    head: "tool",
    align: "left",
    entry: ({ app, name }) => shorten(hasApps ? `${app}: ${name}` : name, 80),
  };
  const failing = tools.filter(({ failures }) => failures > 0).sort((a, b) => b.failures - a.failures);
  const inTokens = arms
    .flatMap(({ arm, context }) => (context?.results ?? []).map((result) => ({ arm, ...result })))
    .sort((a, b) => b.tokens_returned - a.tokens_returned);
  const inBytes = tools.filter(
    (row) => row.bytes_out > 0 && !arms.some(({ arm, context }) => arm === row.arm && context),
  );
  return [
    ...section("Tools that fail most", failing.slice(0, most), [
      tool,
      ARM,
      { head: "failed", entry: ({ failures, calls }) => `${failures}/${calls}` },
    ]),
    ...resultsSection("Tools that return most, in tokens", inTokens.slice(0, most)),
    ...section("Tools that return most", inBytes.slice(0, most), [
      tool,
      ARM,
      { head: "calls", entry: ({ calls }) => String(calls) },
      { head: "per call", entry: (row) => bytes(row.mean_bytes_out) },
      { head: "in all", entry: (row) => bytes(row.bytes_out) },
    ]),
  ];
}
