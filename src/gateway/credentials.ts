import type { IncomingHttpHeaders } from "node:http";
import { isLoopback } from "../base/addresses.ts";
import { isCredentialHeader, parseHostPattern } from "../base/hosts.ts";
import { toBytes } from "../secrets/forms.ts";
import type { Holder } from "./grants.ts";
import { covers, judge } from "./policy.ts";
import type { GatewayApp, Situation, Target } from "./spec.ts";

/** Puts real values in place of placeholders, where they may go. Returns the holder whose placeholder it was. */
export function swapIn(
  headers: IncomingHttpHeaders,
  to: Target & { secure: boolean },
  holders: Holder[],
  situation: Situation,
): Holder | undefined {
  let sender: Holder | undefined;
  for (const holder of holders) {
    const receivers = situation.spec.apps.filter((app) => mayReceive(app, to, holder, situation));
    for (const secret of situation.spec.secrets) {
      const apps = receivers.filter((app) => secret.apps.includes(app.name));
      const placeholder = holder.placeholders[secret.name];
      if (apps.length === 0 || !placeholder) continue;
      const extra = apps.flatMap((app) => app.credentialHeaders ?? []).map((name) => name.toLowerCase());
      for (const [name, value] of Object.entries(headers)) {
        if (typeof value !== "string" || !(isCredentialHeader(name) || extra.includes(name))) continue;
        headers[name] = swap(value, placeholder, toBytes(secret.value));
        if (headers[name] !== value) sender = holder;
      }
    }
  }
  return sender;
}

function mayReceive(
  app: GatewayApp,
  to: Target & { secure: boolean },
  { role }: Holder,
  situation: Situation,
): boolean {
  const { phase, spec } = situation;
  // A process that the agent left can read the verifier's environment.
  if (role === "task" && phase === "leftover") return false;
  // A cell's scripts share the agent's placeholders, so that a login lasts.
  const confined = role === "agent" && phase !== "setup" && phase !== "teardown" && !spec.allowEscapes;
  const hosts = confined ? app.cellHosts : [...app.cellHosts, ...app.hosts];
  if (to.secure || isLoopback(to.host) || judge(situation, to, null).route !== undefined) return covers(hosts, to);
  // Anyone on the way can read plain HTTP, so it takes a host that the project names with its port.
  return covers(
    hosts.filter((host) => ![undefined, 443].includes(parseHostPattern(host).port)),
    to,
  );
}

function swap(header: string, placeholder: string, value: string): string {
  const [, scheme, encoded] = /^(basic +)(\S+)$/i.exec(header) ?? [];
  const login = Buffer.from(encoded ?? "", "base64").toString("latin1");
  if (!login.includes(placeholder)) return header.replaceAll(placeholder, () => value);
  return (
    scheme +
    Buffer.from(
      login.replaceAll(placeholder, () => value),
      "latin1",
    ).toString("base64")
  );
}
