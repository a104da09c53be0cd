import { basename } from "node:path";
import type { Problem } from "../errors.ts";
import type { KeyPath, Source } from "../project/model.ts";
import { allServers } from "../project/servers.ts";
import { placeIn, problemAt } from "../project/validate.ts";
import type { Link } from "./assign.ts";

interface Claim {
  what: string;
  /** Two claims with one value agree. */
  value: unknown;
  source: Source;
  path: KeyPath;
}

/** Two cells of one trial that want one variable, server name or skill name for different things. */
export function findClashes(links: Link[]): Problem[] {
  const first = new Map<string, Claim>();
  return links.flatMap(claimsOf).flatMap((claim) => {
    const other = first.get(claim.what) ?? claim;
    first.set(claim.what, other);
    if (other.value === claim.value) return [];
    const place = Object.values(placeIn(other.source, other.path)).filter(Boolean).join(":");
    const fix = typeof claim.value === "string" ? "Give both one value, or rename one" : "Rename one of them";
    return [
      problemAt(
        claim.source,
        claim.path,
        `${claim.what} clashes with the one in ${place}, and one trial has both. ${fix}.`,
      ),
    ];
  });
}

function claimsOf({ app, cell }: Link): Claim[] {
  const variables = (owner: string, key: string, source: Source, values: Record<string, string>): Claim[] =>
    Object.entries(values).map(([name, value]) => ({
      what: `the ${owner}'s variable ${name}`,
      value,
      source,
      path: [key, name],
    }));
  const inherited = Object.entries(app.settings.verifier_env).filter(
    ([name]) => cell?.env.verifier[name] === undefined,
  );
  const shared = variables("verifier", "verifier_env", app.source, Object.fromEntries(inherited));
  if (cell === undefined) return shared;
  const { source } = cell;
  return [
    ...shared,
    ...variables("agent", "environment_env", source, cell.env.agent),
    ...variables("verifier", "verifier_env", source, cell.env.verifier),
    ...allServers(cell).map(({ name }, index) => ({
      what: `the server "${name}"`,
      value: cell,
      source,
      path: ["mcp_servers", index],
    })),
    ...cell.skills.map((dir) => ({
      what: `the skill "${basename(dir)}"`,
      value: Symbol.for(dir),
      source,
      path: ["skills"],
    })),
  ];
}
