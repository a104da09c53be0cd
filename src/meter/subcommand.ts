import type { MeterApp } from "./context.ts";

export const MCPC = "mcpc";

// Nothing in a command line tells a subcommand from an argument, so a word after the first must be a known verb.
const VERBS = new Set(
  `abort add archive assign call cancel check checkout checks clone close comment create delete describe diff download
  edit export fetch find fork get import info list log login logout logs ls merge move pull push query read remove rename
  reopen retrieve review rm run search set show start status stop sync update upload view watch`.split(/\s+/),
);
const TAKES_FREE_TEXT = /^(api|search|find|query|grep|help|get|show|view|create|add)$/;
const FORMAT = /^(jsonl?|ya?ml|csv|tsv|table|text|plain|md)$/;
const PLAIN_WORD = /^[a-z]+([-:][a-z]+)*$/;

/** The name that a command's calls are listed under: `tool issue view 42 --json` is `tool issue view`. */
export function subcommandOf(command: string, args: string[]): string {
  const words: string[] = [];
  for (const [index, arg] of args.entries()) {
    if (words.length === 0 && FORMAT.test(arg) && args[index - 1]?.startsWith("-")) continue;
    if (PLAIN_WORD.test(arg) && arg.length <= 32) words.push(arg);
    // Options, their values and mcpc's session may come before the subcommand.
    else if (words.length > 0 || !(/^[-@]/.test(arg) || args[index - 1]?.startsWith("-"))) break;
    if (words.length === 3) break;
  }
  const free = command === MCPC || TAKES_FREE_TEXT.test(words[0] ?? "");
  const verb = free ? -1 : words.findIndex((word, index) => index > 0 && VERBS.has(word.split("-")[0] ?? ""));
  return [command, ...words.slice(0, Math.max(verb, 0) + 1)].join(" ");
}

/** The name under which a tap lists the call that an mcpc command makes, if it makes one. */
export function mcpcTool(command: string, args: string[]): string | undefined {
  if (command !== MCPC || args.includes("--help")) return undefined;
  const at = args.findIndex((arg) => ["tools-call", "resources-read", "prompts-get"].includes(arg));
  if (args[at] !== "tools-call") return args[at]?.replace("-", "/");
  return args.slice(at + 1).find((arg) => !arg.startsWith("-"));
}

/** Which of the apps that share a command it was run for: mcpc names one by its `@session`. */
export function appOfCommand(apps: MeterApp[], args: string[]): MeterApp | undefined {
  return namedApp(apps, args) ?? apps[0];
}

export function namedApp(apps: MeterApp[], args: string[]): MeterApp | undefined {
  const session = args.find((arg) => arg.startsWith("@"))?.slice(1);
  return apps.find((app) => session !== undefined && [app.name, ...app.servers].includes(session));
}
