import { counted } from "../../base/strings.ts";
import type { Transcript } from "../../meter/transcript.ts";
import { quantity, shorten } from "../format.ts";
import { type PageData, TRANSCRIPT_CALLBACK, transcriptId } from "./data.ts";
import { type Child, el } from "./dom.ts";

type Turn = Transcript["turns"][number];

export async function loadTranscript(index: number, beside: PageData["beside"]): Promise<Transcript | undefined> {
  const inside = document.getElementById(transcriptId(index))?.textContent;
  if (inside) return JSON.parse(inside);
  const file = beside?.files[index];
  if (!file) return undefined;
  return new Promise((resolve) => {
    const script = el("script", {
      src: `./${encodeURIComponent(beside.folder)}/${file}`,
      onerror: () => resolve(undefined),
    });
    document.head.append(Object.assign(script, { [TRANSCRIPT_CALLBACK]: resolve }));
  });
}

export function peakContext(transcript?: Transcript): number {
  return (transcript?.turns ?? []).reduce((peak, turn) => Math.max(peak, turn.context_tokens ?? 0), 0);
}

/** A bar for each turn's context. Trials side by side share `tallest`, so that their heights compare. */
export function contextChart(transcript: Transcript | undefined, tallest: number): Child[] {
  const turns = transcript?.turns.filter((turn) => turn.context_tokens !== null) ?? [];
  if (turns.length === 0) return [];
  const bars = turns.map(({ context_tokens: tokens, delegated }, index) => {
    const style = `height: ${(100 * (tokens ?? 0)) / tallest}%`;
    const title = `Turn ${index + 1}: ${quantity(tokens)} tokens`;
    return el("i", { style, title, className: delegated ? "delegated" : "" });
  });
  const caption = `${counted(turns.length, "turn")}, from ${quantity(turns[0]?.context_tokens ?? null)} tokens to a peak of ${quantity(peakContext(transcript))}`;
  return [
    el("h4", {}, "Context by turn"),
    el("div", { className: "growth", role: "img", ariaLabel: caption }, ...bars),
    el("p", "quiet", caption),
  ];
}

export function verifierOutput(transcript?: Transcript): Child[] {
  return transcript?.verifier_output ? [el("h4", {}, "Verifier"), el("pre", {}, transcript.verifier_output)] : [];
}

export function turnList(transcript?: Transcript): Child[] {
  const missing =
    "This copy of the report lacks the transcript. To see it, run connector-evals view on the run's folder.";
  return [
    el("h4", {}, "Transcript"),
    !transcript && el("p", "quiet", missing),
    transcript?.turns.length === 0 && el("p", "quiet", "The agent left no transcript."),
    ...(transcript?.turns.map(turnView) ?? []),
    transcript?.truncated && el("p", "quiet", "Long parts are cut here. The trial's folder has them whole."),
  ];
}

function turnView({ source, text, delegated, context_tokens: tokens, calls }: Turn): HTMLElement {
  const label = [source, delegated && "delegated", tokens !== null && `${quantity(tokens)} tokens of context`];
  return el(
    "div",
    `turn ${source} ${delegated ? "delegated" : ""}`,
    el("div", "source", label.filter(Boolean).join(" · ")),
    text && el("div", "said", text),
    ...calls.map(callView),
  );
}

function callView({ name, input, output, failed }: Turn["calls"][number]): HTMLElement {
  const title = failed ? el("b", "bad", `${name} (failed)`) : el("b", "", name);
  const summary = el("summary", {}, title, " ", el("span", "quiet", shorten(input, 160)));
  return el("details", { open: failed }, summary, el("pre", {}, input), el("pre", {}, output || "(no output)"));
}
