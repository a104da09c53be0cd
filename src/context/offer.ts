import { escapeRegExp } from "../base/strings.ts";
import type { Listing } from "../guest/listing.ts";
import type { SkillFacts } from "../project/skill-flaws.ts";

/** What one cell means to put before the model. */
export interface Offer {
  app: string;
  /** The text that the cell adds to the task. */
  instruction: string;
  /** As the probe found them. */
  servers: OfferedServer[];
  skills: SkillFacts[];
}

export type OfferedServer = Pick<Listing, "names"> & { name: string; instructions: string };

/** Harnesses shorten a name that is longer than about 64 characters, but keep this much of its start. */
const KEPT_START = 20;

/** Harnesses differ in how they join a server's name to a tool's, and in which punctuation they keep. */
export function plain(name: string): string {
  return name
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, "_")
    .replace(/^_|_$/g, "");
}

/** Which of the server's tools a harness means by this name, if the name shows it. */
export function toolFinder({ name, names }: OfferedServer): (given: string) => string | undefined {
  const forms = [`mcp_${name}_`, `${name}_`].flatMap((prefix) =>
    names.map((tool) => [plain(prefix + tool), tool] as const),
  );
  const tools = new Map(forms);
  return (given) => tools.get(plain(given));
}

/** Whether a tool is this server's, although the harness may have renamed it. */
export function toolTest(server: OfferedServer): (given: string) => boolean {
  const find = toolFinder(server);
  const starts = [`mcp_${server.name}`, ...(plain(server.name).startsWith("mcp_") ? [server.name] : [])].map((start) =>
    `${plain(start)}_`.slice(0, KEPT_START),
  );
  return (given) =>
    find(given) !== undefined ||
    given.startsWith(`${server.name}_`) ||
    starts.some((start) => `${plain(given)}_`.startsWith(start));
}

/** Finds a name of the server's tools or of their namespace in a text. */
export function serverPattern({ name }: OfferedServer): RegExp {
  const words = plain(name).slice(0, KEPT_START).replaceAll("_", "[\\W_]+");
  return new RegExp(`\\bmcp__[\\W_]{0,3}${words}`, "i");
}

/** Finds the skill as an entry of a list, by its file, or by its description. Its bare name may be an ordinary word. */
export function skillPattern({ folder, name, description }: SkillFacts): RegExp {
  const names = `(?:${[folder, name].map(escapeRegExp).join("|")})`;
  const start = description.trim().split("\n")[0]?.slice(0, 60) ?? "";
  const forms = [
    `^ {0,8}[-*] \\W{0,2}${names}(?![\\w-])`,
    `>${names}<`,
    `/${names}/SKILL\\.md`,
    ...(start.length >= 20 ? [escapeRegExp(start)] : []),
  ];
  return new RegExp(forms.join("|"), "m");
}
