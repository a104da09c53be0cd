import { createInterface } from "node:readline";
import { expect, test } from "vitest";
import { MODEL_PROVIDERS } from "../../src/secrets/model-providers.ts";
import { MODEL_KEY, MODELS, NO_NETWORK, withoutModelKeys } from "../support/harness.ts";
import { filesHolding } from "../support/leak.ts";
import { ledgerOf } from "../support/model/ledger.ts";
import { scriptedModel } from "../support/model/server.ts";
import { tempProject } from "../support/project.ts";
import { taskFiles } from "../support/shop.ts";

/** Prints, backwards, all that has the key's shape in its variables, its harness's, and the files that it can write. */
const HUNT = `{ env; cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline; grep -rahs sk- ~ /tmp /logs /app /installed-agent; } 2>/dev/null | grep -aoE 'sk-\\w{4}-\\w{2}-\\w{16}' | sort -u | rev`;
const reversed = (text) => [...text].reverse().join("");

test("on its provider's own host each harness finds only a placeholder, and the call that it times out in is counted", async () => {
  const names = Object.keys(MODELS);
  const agentOf = ({ model }) => names.find((name) => MODELS[name].model_name.endsWith(`/${model}`));
  const found = {};
  const resume = {};
  const timedOut = Object.fromEntries(names.map((name) => [name, new Promise((resolve) => (resume[name] = resolve))]));
  const model = await scriptedModel(function* (request) {
    const name = agentOf(request);
    if (request.url.endsWith("/chat/completions")) request.cost = 0.5;
    found[name] = (yield { shell: HUNT }).match(/\w{16}-\w{2}-\w{4}-ks/g);
    request.pause = timedOut[name];
    return "Too late.";
  });
  const hosts = [...MODEL_PROVIDERS.values()].map(({ origin }) => new URL(origin).host);
  const project = tempProject({
    "apps/.keep": "",
    ...taskFiles("a", { apps: [], toml: `${NO_NETWORK}[agent]\ntimeout_sec = 75` }),
    "configs/study.yaml": JSON.stringify({
      connector: "none",
      tasks: ["tasks"],
      n_concurrent_trials: names.length,
      routes: Object.fromEntries(hosts.map((host) => [host, model.url])),
      agents: names.map((name) => ({ name, model_name: MODELS[name].model_name })),
    }),
    ".env": names.map((name) => `${MODELS[name].key}=${MODEL_KEY}\n`).join(""),
  });
  const child = project.cli(["run", "configs/study.yaml", "-e", "local", "-r", "0", "--json"], withoutModelKeys());
  createInterface({ input: child.stdout }).on("line", (line) => {
    if (line.includes('"phase":"verifier"')) resume[names.find((name) => line.includes(`"agent":"${name}"`))]();
  });
  const { stderr } = await child;

  expect(project.records(), stderr).toHaveLength(names.length);
  expect([...new Set(model.requests.map(({ key }) => key))]).toEqual([MODEL_KEY]);
  for (const { agent, limit, usage, warnings } of project.records()) {
    const requests = model.requests.filter((request) => agentOf(request) === agent);
    expect.soft(found[agent], agent).toEqual([expect.not.stringContaining(reversed(MODEL_KEY))]);
    expect
      .soft({ limit, usage, warnings }, agent)
      .toMatchObject({ limit: "time", usage: ledgerOf(requests), warnings: [] });
  }
  expect(filesHolding(project.dir, [MODEL_KEY, reversed(MODEL_KEY)])).toEqual([]);
});
