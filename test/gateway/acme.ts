import { readFileSync } from "node:fs";
import { join } from "node:path";
import { serveApp } from "../support/app.ts";
import { tempProject } from "../support/project.ts";
import { cellFiles } from "../support/shop.ts";
import { TOKEN } from "./support.ts";

export const serverAt = (url: string) =>
  `mcp_servers: [{name: acme, url: "${url}", headers: {Authorization: "Bearer \${ACME_TOKEN}"}}]\n`;
export const WITH_TOKEN = 'environment_env: {ACME_TOKEN: "${ACME_TOKEN}"}\n';

/** Defines `ask LABEL URL`, which prints the label, the status and the body on one line. */
export const ASK = `ask() { echo "$1: $(curl -s -w '%{http_code} ' -o /tmp/$1 -H "Authorization: Bearer $ACME_TOKEN" "$2")$(cat /tmp/$1 2>/dev/null)"; }\n`;

/** A project around one app, whose hosts and those under other.test lead to this test's server. */
export async function acmeProject(files: (app) => object, { handlers = {}, copy = [] } = {}) {
  const app = await serveApp(TOKEN, handlers);
  const project = tempProject(
    {
      "apps/acme/app.yaml": `hosts: [api.acme.test]
token_prefixes: [acme_]
commands: [acme]
verifier_env: {ACME_TOKEN: "\${ACME_TOKEN}"}`,
      "images/base/acme.sh": '#!/bin/bash\ncurl -fsS -H "Authorization: Bearer $ACME_TOKEN" https://api.acme.test/$1\n',
      ...cellFiles("acme", "cli", WITH_TOKEN),
      ".env": `ACME_TOKEN=${TOKEN}\n`,
      ...files(app),
    },
    copy,
  );

  /** Runs every task under a config with these settings. Trials are by `task/arm`. */
  async function run(settings: string, { flags = [], env = {}, hosts = [] } = {}) {
    const routes = JSON.stringify(
      Object.fromEntries(["*.acme.test", "*.other.test", ...hosts].map((host) => [host, app.url])),
    );
    project.write({ "configs/study.yaml": `tasks: [tasks]\nroutes: ${routes}\n${settings}` });
    const result = await project.cli(["run", "configs/study.yaml", "-e", "local", ...flags], { all: true, env });
    const trials = project.records().map((record) => {
      const read = (path: string) => readFileSync(join(record.dir, path), "utf8");
      const requests = () =>
        read("evidence/requests.jsonl")
          .match(/.+/g)
          ?.map((line) => JSON.parse(line)) ?? [];
      return [`${record.task}/${record.arm}`, { ...record, read, requests }];
    });
    return { ...result, trials: Object.fromEntries(trials) };
  }

  return { ...project, app, run };
}

/** The lines that `ask` printed, by label. */
export function answers(output: string) {
  return Object.fromEntries([...output.matchAll(/^([\w-]+): (.*)$/gm)].map(([, label, text]) => [label, text]));
}
