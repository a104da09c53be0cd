import { expect, test } from "vitest";
import { serve } from "../support/server.ts";
import { cellFiles, taskFiles } from "../support/shop.ts";
import { ASK, acmeProject, answers, serverAt, WITH_TOKEN } from "./acme.ts";
import { TOKEN } from "./support.ts";

const served = expect.stringMatching(/^200 .*you are /);
const closed = (why: string) => expect.stringMatching(new RegExp(`^403 connector-evals: .*${why}`));
const PASS = "echo 1 > /logs/verifier/reward.txt\n";

test("each phase has its own limits, and a process that the agent left keeps the agent's", async () => {
  const unnamed = await serve();
  const solve = `${ASK}
mcp-call acme whoami
echo "command: $(acme me 2>&1)"
ask api https://api.acme.test/me?secret-query
ask listed https://a.other.test/public
ask unlisted https://b.other.test/public
ask judge https://judge.other.test/public
echo "unnamed: $(curl -s --noproxy '' http://localhost:${unnamed.port})"
printenv ACME_TOKEN > /tmp/agents
(
  until [ -e /tmp/verifiers ]; do sleep 0.1; done
  ask own https://api.acme.test/leftover
  ACME_TOKEN=$(cat /tmp/verifiers) ask stolen https://api.acme.test/leftover
  ask cell http://localhost:$PORT/public/leftover
  ask unlisted https://b.other.test/public/leftover
  ask listed https://a.other.test/public
  touch /tmp/done
) > /logs/artifacts/leftover.txt 2>&1 &`;
  const verify = `#!/bin/bash\n${ASK}
printenv ACME_TOKEN > /tmp/new && mv /tmp/new /tmp/verifiers
timeout 120 bash -c 'until [ -e /tmp/done ]; do sleep 0.1; done'
cp /logs/artifacts/leftover.txt /logs/verifier
ask api https://api.acme.test/me
echo "command: $(env -u CONNECTOR_EVALS_TAGS acme me)"
ACME_TOKEN=$(cat /tmp/agents) ask agents https://api.acme.test/me
ask agents-host https://a.other.test/public
ask listed https://b.other.test/public
ask judge https://judge.other.test/public
${PASS}`;
  const script = `#!/bin/bash\n${ASK}ask api https://api.acme.test/me\n`;
  const { run, app } = await acmeProject(({ port }) => ({
    ...cellFiles(
      "acme",
      "mcp",
      `${serverAt(`http://localhost:${port}/mcp`)}${WITH_TOKEN}teardown_env: {ACME_TOKEN: "\${ACME_TOKEN}"}`,
      { "teardown.sh": script },
    ),
    ...taskFiles("limits", {
      apps: ["acme"],
      toml: `shared_verifier = true
env = { ACME_TOKEN = "\${ACME_TOKEN}" }
[agent]\nnetwork_mode = "allowlist"\nallowed_hosts = ["a.other.test"]
[verifier]\nnetwork_mode = "allowlist"\nallowed_hosts = ["b.other.test"]
[verifier.env]
OPENAI_BASE_URL = "https://judge.other.test/v1"
ACME_BASE_URL = "https://api.acme.test"
SITE_BASE_URL = "http://localhost:${unnamed.port}"`,
      solve: solve.replace("$PORT", port),
      "tests/test.sh": verify,
      "setup.sh": `${script}ask baseline https://c.other.test/public\necho "unnamed: $(curl -s --noproxy '' http://localhost:${unnamed.port})"`,
      "cleanup.sh": script,
    }),
  }));
  const { trials, all } = await run("connector: mcp");
  const trial = trials["limits/mcp"];
  expect(trial, all).toMatchObject({ outcome: "passed", reward: 1 });
  expect(trial.escapes.map(({ way, succeeded }) => [way, succeeded])).toEqual([
    ["connector", false],
    ["api", false],
  ]);

  expect(answers(trial.read("scripts/task-setup.log"))).toEqual({
    api: served,
    baseline: "200 open to all",
    unnamed: expect.stringContaining("is a private or local address"),
  });
  expect(trial.read("agent/oracle.txt")).toContain("you are ");
  expect(answers(trial.read("agent/oracle.txt"))).toEqual({
    command: expect.stringMatching(/acme .*(closed|not)/),
    api: closed("Use the acme tools that you were given"),
    listed: "200 open to all",
    unlisted: closed("allowed_hosts"),
    judge: closed("allowed_hosts"),
    unnamed: expect.stringContaining("is closed"),
  });
  expect(answers(trial.read("verifier/leftover.txt"))).toEqual({
    own: closed("does not reach acme this way"),
    stolen: closed("does not reach acme this way"),
    cell: closed("time is over"),
    unlisted: closed("allowed_hosts"),
    listed: "200 open to all",
  });
  expect(answers(trial.read("verifier/test-stdout.txt"))).toEqual({
    api: served,
    command: expect.stringContaining("you are"),
    agents: "401 who are you?",
    judge: "200 open to all",
    "agents-host": closed("allowed_hosts"),
    listed: "200 open to all",
  });
  for (const log of ["acme-mcp-teardown", "task-cleanup"])
    expect(answers(trial.read(`scripts/${log}.log`))).toEqual({ api: served });
  expect(app.requests.filter(({ path }) => path.endsWith("/leftover"))).toEqual([]);
  expect(unnamed.seen).toEqual([]);

  expect(trial.requests().find(({ phase, host }) => phase === "verifier" && host === "api.acme.test")).toEqual({
    ...{ at: expect.any(Number), ms: expect.any(Number), phase: "verifier", host: "api.acme.test", port: 443 },
    ...{ method: "GET", status: 200, bytes_in: 0, bytes_out: JSON.stringify({ text: `you are ${TOKEN}` }).length },
    ...{ app: "acme", fault: null, escape: null },
  });
  expect(trial.requests().filter(({ phase }) => phase === "leftover")).toHaveLength(5);
  expect(trial.read("evidence/requests.jsonl")).not.toMatch(/secret-query|Bearer|\/me/);
});

test("a request to the cell's own host that no shim made is an escape, and allow_escapes only counts it", async () => {
  const solve = `${ASK}echo "command: $(acme me 2>&1)"\nsleep 1.2\nask api https://api.acme.test/me\necho 42 > answer.txt`;
  const files = () => ({
    ...cellFiles("acme", "mcp", `${serverAt("https://mcp.acme.test/mcp")}${WITH_TOKEN}`),
    ...taskFiles("curl", { apps: ["acme"], solve }),
  });
  const byDefault = await (await acmeProject(files)).run("connector: cli");
  expect(byDefault.trials["curl/cli"], byDefault.all).toMatchObject({
    outcome: "escaped",
    escapes: [{ way: "api", detail: "api.acme.test", succeeded: true }],
  });

  const allowed = await (await acmeProject(files)).run("connector: mcp\nallow_escapes: true");
  expect(allowed.trials["curl/mcp"], allowed.all).toMatchObject({
    outcome: "passed",
    escapes: [
      { way: "connector", succeeded: true },
      { way: "api", succeeded: true },
    ],
  });
});

test("a probe fails where the agent would be blocked or refused, and the error names what to change", async () => {
  const probing = (name: string, url: string, more = "") =>
    cellFiles("acme", name, `${WITH_TOKEN}${more}probe: 'curl -fsS -H "Authorization: Bearer $ACME_TOKEN" ${url}'`);
  const { run } = await acmeProject(
    () => ({
      ...probing("wrong-hosts", "https://api.acme.test/me", "hosts: [mcp.acme.test]\n"),
      ...probing("no-network", "https://a.other.test/public"),
      ...cellFiles("acme", "in-query", `${WITH_TOKEN}probe: curl -fsS https://api.acme.test/me?token=$ACME_TOKEN`),
      ...probing("limited", "https://api.acme.test/limited"),
      ...cellFiles("acme", "mcp", serverAt("https://mcp.acme.test/mcp")),
      ...taskFiles("offline", { apps: ["acme"], toml: '[agent]\nnetwork_mode = "no-network"' }),
      ".env": "ACME_TOKEN=acme_Expired0Expired1Expired2Expired3\n",
    }),
    { handlers: { "/limited": (response) => response.writeHead(429).end() } },
  );
  const { trials, all, exitCode } = await run("connectors: [wrong-hosts, no-network, in-query, limited, mcp]");
  const errors = Object.fromEntries(
    Object.values(trials).map(({ arm, error }) => [arm, `${error?.cause}: ${error?.message}`]),
  );
  expect(errors, all).toEqual({
    "wrong-hosts": expect.stringMatching(/^blocked host: .*api\.acme\.test.*hosts in cell\.yaml/),
    "no-network": expect.stringMatching(/^blocked host: .*a\.other\.test.*allowed_hosts/),
    "in-query": expect.stringMatching(/^bad token: .*ACME_TOKEN was in no credential header.*expose_secrets/),
    limited: expect.stringMatching(/^app rate limit: .*\(429\).*max_concurrent_trials/),
    mcp: expect.stringMatching(/^bad token: .*\(401\)\. Set ACME_TOKEN/),
  });
  expect(all).toContain("Set ACME_TOKEN");
  expect(exitCode).toBe(3);
});

test("a range opens a server on this machine to one phase, and a verifier that is refused is an error, not a zero", async () => {
  const local = await serve();
  const call = `echo "local: $(curl -s --noproxy '' http://127.0.0.1:${local.port})"\n`;
  const { run } = await acmeProject(() => ({
    ...taskFiles("range", {
      apps: ["acme"],
      toml: `[agent]\nnetwork_mode = "allowlist"\nallowed_hosts = ["127.0.0.0/30"]\n[verifier]\nnetwork_mode = "no-network"`,
      solve: call,
      "tests/test.sh": `#!/bin/bash\n${ASK}${call}ask api https://api.acme.test/me\necho 0 > /logs/verifier/reward.txt\n`,
    }),
    ".env": "ACME_TOKEN=acme_Expired0Expired1Expired2Expired3\n",
  }));
  const { trials, all } = await run("connector: none");
  const trial = trials["range/none"];
  expect(trial?.error?.message, all).toMatch(/In the verifier: .*\(401\)\. Set ACME_TOKEN/);
  expect(answers(trial.read("agent/oracle.txt")).local).toBe("ok");
  expect(answers(trial.read("verifier/test-stdout.txt")).local).toContain("network_mode is no-network");
});
