import { readFileSync } from "node:fs";
import { unlessGone } from "../../base/process-group.ts";

const kept = new Map<string, string | undefined>();

/** Takes what Docker takes: a name or a number, with a group's after a colon. */
export function findAccount(spec: string): { uid: number; gid: number; home: string } {
  const [user = "", group] = spec.split(":");
  const [, , uid, gid, , home = "/"] = findEntry("/etc/passwd", user);
  return { uid: Number(uid), gid: Number(group === undefined ? (gid ?? 0) : findEntry("/etc/group", group)[2]), home };
}

/** From now on the accounts are those of this moment, so that the agent cannot choose the verifier's home folder. */
export function keepAccounts(): void {
  for (const file of ["/etc/passwd", "/etc/group"])
    kept.set(
      file,
      unlessGone(() => readFileSync(file, "utf8")),
    );
}

function findEntry(file: string, key: string): string[] {
  const entries = (kept.get(file) ?? readFileSync(file, "utf8")).split("\n").map((line) => line.split(":"));
  const entry = entries.find(([name, , id]) => name === key || id === key);
  if (entry === undefined && !/^\d+$/.test(key)) throw new Error(`the sandbox has no "${key}" in ${file}`);
  return entry ?? [key, "x", key];
}
