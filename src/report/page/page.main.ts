import { distinct } from "../../base/collections.ts";
import { counted } from "../../base/strings.ts";
import type { Subject, Summary } from "../model.ts";
import { gateNotices } from "../sections/gate.ts";
import { armSections, findingSections, NO_TRIALS, notesOf } from "../sections/outline.ts";
import { comparesNothing, ofSubject, subjectName } from "../subjects.ts";
import { charts } from "./charts.ts";
import { DATA_ID, type PageData } from "./data.ts";
import { addTrialDialog } from "./dialog.ts";
import { type Child, el, fill } from "./dom.ts";
import { heatMap } from "./heat-map.ts";
import { sectionCard } from "./tables.ts";
import { type Listed, trialList } from "./trial-list.ts";

const data: PageData = JSON.parse(document.getElementById(DATA_ID)?.textContent ?? "");
document.body.append(page(data.summary));
addTrialDialog(data);

function page(summary: Summary): HTMLElement {
  const { answers } = summary;
  const body = el("div");
  const show = (chosen: Subject): void => {
    for (const [index, tab] of tabs.entries()) tab.ariaPressed = String(answers[index] === chosen);
    fill(body, ...subjectView(summary, chosen));
  };
  const tabs = answers.map((answer) => el("button", { onclick: () => show(answer) }, subjectName(answer)));
  if (answers[0]) show(answers[0]);

  return el(
    "main",
    {},
    el("header", "masthead", el("h1", {}, "Connector report"), el("p", "quiet", scope(summary))),
    ...gateNotices(summary).map(({ label, text, tasks }) =>
      el("div", "notice", el("b", {}, `${label} `), text, ...tasks.map((task) => el("p", "note", task))),
    ),
    answers.length === 0 && el("p", "answer", NO_TRIALS),
    ...answers.map((answer) =>
      el("section", "answer", el("p", "subject", subjectName(answer)), el("p", {}, answer.text)),
    ),
    ...notesOf(summary, "warning").map((text) => el("p", "notice", text)),
    answers.length > 1 && el("nav", { className: "tabs", ariaLabel: "Agent and model" }, ...tabs),
    body,
    ...titled(
      "Notes",
      notesOf(summary, "info").map((text) => el("p", "note", text)),
    ),
    el(
      "footer",
      "quiet",
      "Made by connector-evals. The task is the unit of every interval, and verdicts are corrected for the number of arms.",
    ),
  );
}

function scope({ trials, arms, tasks }: Summary): string {
  const day = trials.reduce((last, { finished_at: time }) => (time && time > last ? time : last), "").slice(0, 10);
  const sizes = [
    counted(distinct(tasks.map(({ task }) => task)).length, "task"),
    counted(distinct(arms.map(({ arm }) => arm)).length, "arm"),
    counted(trials.length, "trial"),
  ];
  return [...sizes, day].filter(Boolean).join(" · ");
}

function subjectView(summary: Summary, subject: Subject): Child[] {
  const arms = ofSubject(summary.arms, subject);
  const own = new Set(ofSubject(summary.trials, subject));
  const listed: Listed[] = [...summary.trials.entries()].filter(([, trial]) => own.has(trial));
  const trials = trialList(
    listed,
    arms.map(({ arm }) => arm),
  );
  const grid = (cards: Child[]): Child[] => (cards.length > 0 ? [el("div", "grid", ...cards)] : []);
  return [
    ...grid(comparesNothing(subject) ? [] : charts(arms, ofSubject(summary.comparisons, subject))),
    ...titled("Passed, by task", [heatMap(ofSubject(summary.tasks, subject), arms, summary.skipped, trials.pick)]),
    ...titled("Figures", grid(armSections(summary, subject).map(sectionCard))),
    ...titled("What to fix", grid(findingSections(summary, subject, 10).map(sectionCard))),
    ...titled("Trials", [trials.element]),
  ];
}

function titled(title: string, children: Child[]): Child[] {
  return children.length > 0 ? [el("h2", {}, title), ...children] : [];
}
