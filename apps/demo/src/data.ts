import { randomInt } from "node:crypto";
import { PAGE_SIZE, PRIORITIES } from "./api.ts";
import { COMPONENTS } from "./components.ts";
import { opaqueId, pick, shuffled } from "./kit/random.ts";

export interface Issue {
  id: string;
  key: string;
  title: string;
  status: string;
  priority: string;
  component: string;
  labels: string[];
  duplicate_of: string | null;
  blocked_by: string[];
  body: string;
  comments: { id: string; body: string }[];
}

export interface Data {
  workspace: { id: string; labels: string[] };
  teams: { id: string; name: string; on_call_channel: string }[];
  components: { name: string; team_id: string }[];
  issues: Issue[];
  last_number: number;
}

const TEAMS = ["Core", "Growth", "Infrastructure", "Payments"];
const LABELS = ["bug", "docs", "performance", "security"];
const SUBJECTS = ["Audit log", "Bulk edit", "CSV upload", "Dashboard", "Date picker", "Login form", "Settings page"];
const SYMPTOMS = ["times out", "shows stale data", "loses its filters", "returns an error", "renders twice"];
const SETTINGS = ["on mobile", "after an upgrade", "under load"];

/** Fresh data. The titles that tasks name are fixed, and all that tasks ask about them is random. */
export function createData(): Data {
  const teams = TEAMS.map((name) => ({ id: opaqueId("team_"), name, on_call_channel: opaqueId("#on-call-") }));
  const owners = shuffled([...teams, ...teams]);
  const components = COMPONENTS.map((name, index) => ({ name, team_id: owners[index]?.id as string }));
  const keys = shuffled(Array.from({ length: 900 }, (_, index) => keyOf(1000 + index)));
  const issue = (title: string, fields: Partial<Issue> = {}): Issue =>
    newIssue(keys.pop() as string, title, {
      priority: pick(PRIORITIES),
      component: pick(COMPONENTS),
      labels: [pick(LABELS)],
      body: `Seen in build ${randomInt(100, 999)}.`,
      ...fields,
    });

  const titles = SUBJECTS.flatMap((a) => SYMPTOMS.flatMap((b) => SETTINGS.map((c) => `${a} ${b} ${c}`)));
  const ordinary = shuffled(titles).map((title, index) => issue(title, { status: index < 70 ? "open" : "closed" }));
  // More open regressions than one page holds, and some closed ones that a careless search would include.
  const regressions = [...ordinary.slice(0, PAGE_SIZE + randomInt(3, 16)), ...ordinary.slice(-6)];
  for (const { labels } of regressions) labels.push("regression");

  const original = pick(ordinary);
  // A duplicate belongs to another team than its original, so that no step from one to the other can be skipped.
  const owner = components.find(({ name }) => name === original.component)?.team_id;
  const elsewhere = pick(components.filter(({ team_id }) => team_id !== owner)).name;
  const named = [
    issue("Invoice totals are rounded down"),
    issue("Webhook retries never stop", { priority: "low" }),
    issue("Webhook retries never stop", { priority: "low", status: "closed" }),
    issue("Receipts arrive twice", { status: "closed", duplicate_of: original.key, component: elsewhere }),
    issue("Ship the spring release", { blocked_by: shuffled([pick(ordinary).key, keys.pop() as string]) }),
    issue("Roll back the latest deploy"),
  ];
  return {
    workspace: { id: opaqueId("ws_"), labels: [...LABELS, "regression"] },
    teams,
    components,
    issues: [...ordinary, ...named].sort((a, b) => (a.key < b.key ? -1 : 1)),
    last_number: randomInt(2000, 9000),
  };
}

export function newIssue(key: string, title: string, fields: Partial<Issue> & Pick<Issue, "component">): Issue {
  const blank = { labels: [], duplicate_of: null, blocked_by: [], body: "", comments: [] };
  return { id: opaqueId("iss_"), key, title, status: "open", priority: "medium", ...blank, ...fields };
}

export function keyOf(number: number): string {
  return `TRK-${number}`;
}
