import { matchesHost } from "../base/hosts.ts";
import type { MeterApp } from "./context.ts";

export interface AppAddress {
  app: MeterApp;
  host: string;
  /** The app's web site rather than one of its hosts, so the gateway does not know it as the app's. */
  site: boolean;
}

// A host that starts a word or an address. One inside a path, a query or an e-mail address is only mentioned.
const ADDRESS = /(?:^|[\s"'`(]|(?<![=/]https?):\/\/(?:[^\s/@]{1,200}@)?|site:|git@)([\w.-]{1,253})(?::(\d{1,5}))?/g;

/** The apps whose hosts or site a text addresses, each once. */
export function targetsIn(text: string, apps: MeterApp[]): AppAddress[] {
  const targets = new Map<string, AppAddress>();
  for (const [, name = "", port] of text.matchAll(ADDRESS)) {
    if (!port && !name.includes(".")) continue;
    const host = name.toLowerCase();
    for (const app of apps) {
      if (targets.get(app.name)?.site === false) continue;
      const listed = app.hosts.some((pattern) => matchesHost(pattern, host, port ? Number(port) : undefined));
      if (listed || app.hosts.some((pattern) => isSiteOf(pattern, host))) {
        targets.set(app.name, { app, host, site: !listed });
      }
    }
  }
  return [...targets.values()];
}

/** The site of api.example.com is example.com. Its other subdomains, such as the docs, hold none of the app's data. */
function isSiteOf(pattern: string, host: string): boolean {
  const site = host.replace(/^www\./, "");
  return site.includes(".") && pattern.replace(/^[^.]+\./, "") === site;
}
