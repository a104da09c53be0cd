import { homedir } from "node:os";
import { join } from "node:path";
import { z } from "zod";
import { readJsonIfIntact } from "../base/read.ts";
import type { Variables } from "../project/model.ts";

/** What is in the login that Harbor copies into codex's sandbox, where these variables ask for that. */
export function readLoginFile({ CODEX_AUTH_JSON_PATH: named, CODEX_FORCE_AUTH_JSON: forced }: Variables): unknown {
  const path = named || (isOn(forced) && join(homedir(), ".codex", "auth.json"));
  return path ? readJsonIfIntact(path, z.unknown()) : undefined;
}

export function isOn(value: string | undefined): boolean {
  return /^(1|true|yes|on)$/i.test(value?.trim() ?? "");
}
