import { basename, resolve } from "node:path";
import type { Problem } from "../base/errors.ts";
import type { KeyPath, Source } from "../project/model.ts";
import { allServers } from "../project/servers.ts";
import type { Study } from "../project/study.ts";
import { placeIn, problemAt } from "../project/validate.ts";
import type { AppCell } from "./assign.ts";

/** A name that a cell takes in a trial, and where the cell says so. */
interface Claim {
  what: string;
  /** Two claims with one value agree. */
  value: unknown;
  source: Source;
  path: KeyPath;
}

/**
 * Two cells of one trial that want one variable, server name or skill name for different things. With a study, also
 * the servers and skills that its agents have in every arm, under a name that a cell uses too.
 */
export function findClashes(appCells: AppCell[], study?: Study): Problem[] {
  const claims = appCells.flatMap(claimsOf);
  const betweenCells = claims.flatMap((claim) => {
    const first = claims.find(({ what }) => what === claim.what) ?? claim;
    return first.value === claim.value ? [] : [problemAt(claim.source, claim.path, describeClash(first))];
  });
  return [...betweenCells, ...(study ? agentClashes(claims, study) : [])];
}

function agentClashes(claims: Claim[], { config, project, placeOf }: Study): Problem[] {
  return config.agents.flatMap((agent, index) =>
    [
      ...(agent.mcp_servers ?? []).map(({ name }) => ({ ...serverClaim(name, agent), key: "mcp_servers" })),
      ...(agent.skills ?? []).map((dir) => ({ ...skillClaim(resolve(project.root, dir)), key: "skills" })),
    ].flatMap(({ what, value, key }) =>
      claims
        .filter((other) => other.what === what && other.value !== value)
        .map((other) => ({ ...placeOf(["agents", index, key]), message: describeClash(other) })),
    ),
  );
}

function describeClash({ what, value, source, path }: Claim): string {
  const place = Object.values(placeIn(source, path)).filter(Boolean).join(":");
  const fix = typeof value === "string" ? "Give both one value, or rename one" : "Rename one of them";
  return `${what} clashes with the one in ${place}, and one trial has both. ${fix}.`;
}

function serverClaim(name: string, owner: object): Pick<Claim, "what" | "value"> {
  return { what: `the server "${name}"`, value: owner };
}

function skillClaim(dir: string): Pick<Claim, "what" | "value"> {
  return { what: `the skill "${basename(dir)}"`, value: Symbol.for(dir) };
}

function claimsOf({ app, cell }: AppCell): Claim[] {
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
      ...serverClaim(name, cell),
      source,
      path: ["mcp_servers", index],
    })),
    ...cell.skills.map((dir) => ({ ...skillClaim(dir), source, path: ["skills"] })),
  ];
}
