import { distinct } from "../../base/collections.ts";
import type { Transcript } from "../../meter/transcript.ts";
import type { TrialSummary } from "../model.ts";
import { subjectName } from "../subjects.ts";
import type { PageData } from "./data.ts";
import { el, fill, select } from "./dom.ts";
import { linkedTrials, linkTo } from "./route.ts";
import { contextChart, loadTranscript, peakContext, turnList, verifierOutput } from "./transcript-view.ts";
import { outcomePill, trialCalls, trialFacts } from "./trial-view.ts";

/** Shows the trial that the address names, or two side by side. */
export function addTrialDialog({ summary: { trials, answers }, beside }: PageData): void {
  const dialog = el("dialog", { ariaLabel: "Trial" });
  dialog.onclose = (): void => history.replaceState(null, "", location.href.split("#")[0]);
  dialog.onclick = (event): void => {
    if (event.target === dialog) dialog.close();
  };
  const label = (trial: TrialSummary): string =>
    [trial.arm, answers.length > 1 && subjectName(trial), trial.attempt !== null && `attempt ${trial.attempt}`]
      .filter(Boolean)
      .join(" · ");

  const compareMenu = (first: number, second?: number): HTMLElement => {
    const others = trials.flatMap((trial, index): [string, string][] =>
      index !== first && (index === second || trial.task === trials[first]?.task)
        ? [[String(index), `${label(trial)} · ${trial.outcome}`]]
        : [],
    );
    const menu = select(
      "Compare with",
      [["", second === undefined ? "Compare with…" : "This trial alone"], ...others],
      () => location.replace(menu.value ? linkTo(first, Number(menu.value)) : linkTo(first)),
    );
    return Object.assign(menu, { value: String(second ?? ""), hidden: others.length === 0 });
  };

  const show = async (): Promise<void> => {
    const { hash } = location;
    const shown = await Promise.all(
      linkedTrials().flatMap((index) => {
        const trial = trials[index];
        return trial ? [loadTranscript(index, beside).then((transcript) => ({ index, trial, transcript }))] : [];
      }),
    );
    if (hash !== location.hash) return;
    const [first, second] = shown;
    if (!first) return dialog.close();
    const tallest = Math.max(1, ...shown.map(({ transcript }) => peakContext(transcript)));
    const close = el("button", { onclick: () => dialog.close(), autofocus: true }, "Close");
    dialog.classList.toggle("pair", second !== undefined);
    const title = el("h2", {}, distinct(shown.map(({ trial }) => trial.task)).join(" and "));
    const columns = shown.map(({ trial, transcript }) => column(label(trial), trial, transcript, tallest));
    fill(
      dialog,
      el("header", {}, title, compareMenu(first.index, second?.index), close),
      el("div", "columns", ...columns),
    );
    if (!dialog.open) dialog.showModal();
  };
  document.body.append(dialog);
  addEventListener("hashchange", show);
  void show();
}

/** Every column has the same parts, even empty ones, so that those of two trials line up. */
function column(label: string, trial: TrialSummary, transcript: Transcript | undefined, tallest: number): HTMLElement {
  const parts = [
    [el("h3", {}, label, " ", outcomePill(trial)), el("p", "path quiet", trial.dir), ...trialFacts(trial)],
    contextChart(transcript, tallest),
    trialCalls(trial),
    verifierOutput(transcript),
    turnList(transcript),
  ];
  return el("article", {}, ...parts.map((children) => el("div", {}, ...children)));
}
