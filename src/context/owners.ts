import { actionsOfCall } from "../harbor/actions.ts";
import type { TrajectoryQuirks } from "../harnesses/harness.ts";
import type { MeterApp } from "../meter/context.ts";
import { trajectoryUse } from "../meter/trajectory-use.ts";
import type { ContextShare } from "../record/context.ts";
import { type Offer, serverPattern, skillPattern, toolFinder, toolTest } from "./offer.ts";
import type { Call, Piece } from "./pieces.ts";

export type Owner = Pick<ContextShare, "part" | "app" | "tool">;

/** A stretch of a piece's text. Several owners share it equally. */
export interface Stretch {
  owners: Owner[];
  text: string;
}

export const REST: Owner = { part: "rest" };
const HARNESS: Owner = { part: "harness" };
/** A harness speaks in the user's turn too, and marks that with a tag. */
const TAGGED = /^\s*<[a-z][\w-]*[ >]/;
const REMINDER = "\n<system-reminder>";
/** A shorter line, such as "---", is in any text. */
const TELLING_LINE = 16;

/** Tells whose text a piece holds. The first stretch is the piece's own, and has all that no cell can claim. */
export function createOwners(
  offers: Offer[],
  apps: MeterApp[],
  quirks: TrajectoryQuirks | undefined,
): (piece: Piece) => [Stretch, ...Stretch[]] {
  const servers = offers.flatMap(({ app, servers }) =>
    servers.map((server) => ({
      owner: { part: "connector", app } as const,
      find: toolFinder(server),
      isOwn: toolTest(server),
      pattern: serverPattern(server),
      text: server.instructions,
    })),
  );
  const skills = offers.flatMap(({ app, skills }) =>
    skills.map((skill) => ({ ...skill, owner: { part: "skills", app } as const, pattern: skillPattern(skill) })),
  );
  const claims = [...servers, ...skills];
  const lines = new Map(claims.flatMap(({ text, owner }) => text.split("\n").map((line) => [line.trim(), owner])));

  /** Harnesses weave the servers' instructions and the lists of tools and skills into their own text. */
  function byLine(text: string, owners: Owner[]): [Stretch, ...Stretch[]] {
    if (claims.length === 0) return [{ owners, text }];
    const claimed = new Map<Owner | undefined, string>();
    let owner: Owner | undefined;
    for (const line of text.split(/(?<=\n)/)) {
      const known = lines.get(line.trim());
      const isKnown = known !== undefined && (known === owner || line.length > TELLING_LINE);
      owner = isKnown ? known : claims.find(({ pattern }) => pattern.test(line))?.owner;
      claimed.set(owner, (claimed.get(owner) ?? "") + line);
    }
    const cells = [...claimed].flatMap(([cell, text]) => (cell ? { owners: [cell], text } : []));
    return [{ owners, text: claimed.get(undefined) ?? "" }, ...cells];
  }

  /** The connector's calls that this call made, under the meter's names, or else the skill that it read. */
  function cellOwners(call: Call): Owner[] {
    const actions = actionsOfCall({ ...call, output: "", failed: false }, { ...quirks, bareToolNames: false });
    const asServers = ({ name }: Call): Owner | undefined =>
      servers.flatMap(({ find, owner: { app } }): Owner[] => {
        const tool = find(name);
        return tool === undefined ? [] : [{ part: "results", app, tool }];
      })[0];
    const others = actions.filter((action) => !asServers(action.call));
    const { calls, skillsRead } = trajectoryUse(others, apps);
    const used = [
      ...actions.flatMap((action) => asServers(action.call) ?? []),
      ...calls.map(({ app, name }): Owner => ({ part: "results", app, tool: name })),
    ];
    const input = JSON.stringify(call.input);
    const read = skills.filter(
      ({ folder, name }) => skillsRead.has(folder) || skillsRead.has(name) || input.includes(`skills/${folder}/`),
    );
    return used.length > 0 ? used : read.map(({ owner }) => owner);
  }

  return (piece) => {
    const { text } = piece;
    if (piece.type === "tool") {
      const server = servers.find(({ find }) => find(piece.name)) ?? servers.find(({ isOwn }) => isOwn(piece.name));
      return server ? [{ owners: [server.owner], text }] : byLine(text, [HARNESS]);
    }
    if (piece.type === "text") {
      if (piece.speaker === "model") return [{ owners: [REST], text }];
      return byLine(text, [piece.speaker === "system" || TAGGED.test(text) ? HARNESS : REST]);
    }
    const cut = text.trimEnd().endsWith("</system-reminder>") ? text.indexOf(REMINDER) : -1;
    const [result, added] = cut < 0 ? [text, ""] : [text.slice(0, cut), text.slice(cut)];
    const owners = cellOwners(piece.call);
    const own: Owner = { part: "results", tool: piece.call.name.slice(0, 200) };
    const stretches: [Stretch, ...Stretch[]] = owners.length > 0 ? [{ owners, text: result }] : byLine(result, [own]);
    return [...stretches, ...byLine(added, [HARNESS])];
  };
}
