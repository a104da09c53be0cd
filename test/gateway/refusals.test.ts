import { once } from "node:events";
import { readFileSync } from "node:fs";
import { PassThrough } from "node:stream";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { packagePath } from "../../src/base/package.ts";
import { SEARCHED_BYTES, watchForRefusal } from "../../src/gateway/observer/refusals.ts";
import { diagnose } from "../../src/meter/diagnose.ts";
import { appSchema } from "../../src/project/app-schema.ts";
import { readApps } from "../../src/project/apps.ts";
import { readEvents } from "../../src/record/evidence.ts";
import { tempProject } from "../support/project.ts";
import { serve } from "../support/server.ts";
import { taskFiles } from "../support/shop.ts";
import { acmeProject } from "./acme.ts";
import { openTrial, specOf } from "./support.ts";

const API = "https://api.acme.test/";
const MEMORY = "By launching this job you will exceed the memory limit of 8192MB for all your Actor runs and builds";
const linearError = (code) => ({ errors: [{ message: "No", extensions: { code } }] });
const apifyError = (type, message = "No") => ({ error: { type, message } });
const toolError = (text) => ({ result: { content: [{ type: "text", text }], isError: true } });
const GRAPHQL = { "x-ratelimit-resource": "graphql", "x-ratelimit-remaining": "0" };

const rulesOf = (app) => appSchema.parse(parse(readFileSync(packagePath("apps", app, "app.yaml"), "utf8"))).refusals;

async function setUp(refusals, handler) {
  const { url } = await serve(handler);
  const apps = [{ ...specOf().apps[0], refusals }];
  const opened = await openTrial(specOf({ apps, routes: { "api.acme.test": url } }));
  return { ...opened, finding: () => diagnose(opened.trial.requests(), { name: "acme", secrets: ["ACME_TOKEN"] }) };
}

test.each([
  ["apify", 402, {}, apifyError("actor-memory-limit-exceeded"), "app quota", "more memory than its plan"],
  ["apify", 200, {}, toolError(`Failed to call Actor 'a/b': ${MEMORY}`), "app quota", "more memory than its plan"],
  ["apify", 402, {}, apifyError("concurrent-runs-limit-exceeded"), "app quota", "too many Actor runs"],
  ["apify", 402, {}, apifyError("not-enough-usage-to-run-paid-actor"), "app quota", "Check the plan"],
  [
    "apify",
    403,
    {},
    apifyError("platform-feature-disabled", "Monthly usage hard limit exceeded"),
    "app quota",
    "month",
  ],
  ["apify", 429, {}, apifyError("rate-limit-exceeded"), "app rate limit", "(429)"],
  ["github", 403, { "x-ratelimit-remaining": "0" }, {}, "app rate limit", "gh api rate_limit"],
  ["github", 403, {}, { message: "You have exceeded a secondary rate limit." }, "app rate limit", "(403)"],
  ["github", 200, GRAPHQL, { errors: [{ type: "RATE_LIMITED" }] }, "app rate limit", "(200)"],
  ["github", 200, GRAPHQL, { data: { body: '{"type":"RATE_LIMITED"}' } }, undefined, undefined],
  ["github", 403, { "x-ratelimit-remaining": "7" }, { message: "Resource not accessible" }, "bad token", "scopes"],
  ["linear", 400, {}, linearError("RATELIMITED"), "app rate limit", "refills"],
  ["linear", 400, {}, linearError("USAGE_LIMIT_EXCEEDED"), "app quota", "Archive"],
  ["linear", 400, {}, linearError("AUTHENTICATION_ERROR"), "bad token", "Set ACME_TOKEN"],
  ["linear", 400, {}, linearError("GRAPHQL_VALIDATION_FAILED"), undefined, undefined],
  ["linear", 200, {}, { data: { title: "RATELIMITED" } }, undefined, undefined],
  ["notion", 529, {}, { code: "service_overload" }, "app rate limit", "(529)"],
  ["notion", 403, {}, { additional_data: { block_limit: "block_creation" } }, "app quota", "free blocks"],
  ["demo", 429, {}, {}, "app rate limit", "(429)"],
  ["demo", 403, { "retry-after": "5" }, {}, "app rate limit", "(403)"],
  ["demo", 402, {}, {}, "app quota", "(402)"],
  ["demo", 400, {}, linearError("RATELIMITED"), undefined, undefined],
])("by the app.yaml of %s, a %i with %j and %j is %s", async (app, status, headers, body, cause, advice) => {
  const { send, finding } = await setUp(rulesOf(app), (_, response) =>
    response.writeHead(status, { ...headers, "content-encoding": "gzip" }).end(gzipSync(JSON.stringify(body))),
  );
  expect(JSON.parse(await (await send(API)).text())).toEqual(body);
  expect(finding()).toEqual(cause && expect.objectContaining({ cause, message: expect.stringContaining(advice) }));
});

test("a refusal stands until that very request is made again", async () => {
  const statuses = [400, 200, 200];
  const { send, finding } = await setUp(rulesOf("linear"), (request, response) =>
    request.resume().on("end", () => response.writeHead(statuses.shift()).end('"RATELIMITED"')),
  );
  const causeAfter = async (body) => {
    await (await send(API, { method: "POST" }, body)).text();
    return finding()?.cause;
  };
  expect(await causeAfter("one")).toBe("app rate limit");
  expect(await causeAfter("two")).toBe("app rate limit");
  expect(await causeAfter("one")).toBeUndefined();
});

test("a refusal is seen although the client hangs up at its status", async () => {
  const { send, finding } = await setUp(rulesOf("linear"), (_, response) => {
    response.writeHead(400).flushHeaders();
    setTimeout(() => response.end('"RATELIMITED"'), 50);
  });
  (await send(API)).destroy();
  expect(finding()?.cause).toBe("app rate limit");
});

test("a stream that is searched is not held back", async () => {
  const stream = new PassThrough();
  const { send, finding } = await setUp(rulesOf("apify"), (_, response) => stream.pipe(response).flushHeaders());
  const response = await send(API);
  for (const event of ["data: progress\n\n", `data: ${MEMORY}\n\n`]) {
    stream.write(event);
    expect(String(await once(response, "data"))).toBe(event);
  }
  expect(finding()?.cause).toBe("app quota");
});

test("the first rule whose text is in the body's start counts, however the body is cut", () => {
  const rules = appSchema.parse({
    refusals: [
      { status: 400, body: "zu groß", means: "quota" },
      { status: 400, body: "slow", means: "rate limit" },
      { status: 400, means: "bad token" },
    ],
  }).refusals;
  const pieces = fc.array(fc.constantFrom("zu groß", "slow", "zu g", "slo", " ", "x".repeat(SEARCHED_BYTES - 10)));
  const property = fc.property(pieces, fc.infiniteStream(fc.constantFrom(1, 2, 5, 40_000)), (parts, sizes) => {
    const body = Buffer.from(parts.join(""));
    const event = {};
    const observer = watchForRefusal(rules, "/", event, new Map(), false);
    observer.answered({ statusCode: 400, headers: {} });
    for (let start = 0, size = 0; start < body.length; start += size) {
      size = sizes.next().value;
      observer.received(body.subarray(start, start + size));
    }
    expect(event.refusal).toBe(rules.find((rule) => body.subarray(0, SEARCHED_BYTES).includes(rule.body ?? "")).means);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test("a shipped app's refusals hold unless its app.yaml lists its own, and a rule that fits good answers is refused", () => {
  const { dir } = tempProject({
    "apps/github/app.yaml": "hosts: [api.github.com]\n",
    "apps/linear/app.yaml": "refusals: []\n",
    "apps/shop/app.yaml": "refusals:\n  - {status: 200, means: quota}\n",
  });
  const problems = [];
  const apps = readApps(`${dir}/apps`, dir, problems);
  expect(apps.get("github").settings.refusals).toEqual(rulesOf("github"));
  expect(apps.get("linear").settings.refusals).toEqual([]);
  expect(problems).toMatchObject([{ line: 2, message: expect.stringContaining("add `body` or `headers`") }]);
});

test("a stored request with rate_limited is a rate limit", () => {
  const stored = { at: 1, ms: 1, bytes_in: 0, bytes_out: 0, phase: "verifier", host: "h", port: 443, method: "GET" };
  const line = JSON.stringify({ ...stored, status: 403, app: "acme", fault: null, escape: null, rate_limited: true });
  const { requests } = readEvents(tempProject({ "evidence/requests.jsonl": `${line}\n` }).dir);
  expect(diagnose(requests, { name: "acme", secrets: [] }).cause).toBe("app rate limit");
});

test("a refusal that a verifier, a set-up or a probe swallows is an error, and a change of the rules reruns nothing", async () => {
  const { url } = await serve((request, response) =>
    request.url === "/limited" ? response.writeHead(400).end('"RATELIMITED"') : response.end("ok"),
  );
  const swallow = "curl -s https://api.acme.test/limited; curl -s https://api.acme.test/fine";
  const task = (name, connector, more) =>
    taskFiles(name, { apps: ["acme"], toml: `connectors = ["${connector}"]`, ...more });
  const hosts = "hosts: [api.acme.test]\n";
  const project = await acmeProject(() => ({
    "apps/acme/app.yaml": `${hosts}refusals: ${JSON.stringify(rulesOf("linear"))}\n`,
    "apps/acme/cli/cell.yaml": `${hosts}probe: ${swallow}\n`,
    ...task("probe", "cli"),
    ...task("setup", "none", { "setup.sh": `#!/bin/bash\n${swallow}\n` }),
    ...task("verifier", "none", { "tests/test.sh": `#!/bin/bash\n${swallow}\necho 0 > /logs/verifier/reward.txt\n` }),
    ...task("sound", "none"),
    "configs/refused.yaml": `tasks: [tasks]\nconnectors: [cli, none]\nroutes: {api.acme.test: "${url}"}\n`,
  }));
  const run = (...flags) => project.cli(["run", "configs/refused.yaml", "-e", "local", "-r", "0", ...flags]);
  const { exitCode, stderr } = await run();
  const endings = project.records().map(({ task, outcome, error }) => [task, error?.cause ?? outcome]);
  const limited = "app rate limit";
  expect(Object.fromEntries(endings), stderr).toEqual({
    probe: limited,
    setup: limited,
    verifier: limited,
    sound: "passed",
  });
  expect(exitCode).toBe(3);

  const sound = () => project.records().filter(({ task }) => task === "sound");
  const before = sound();
  project.write({ "apps/acme/app.yaml": hosts });
  const again = await run("--extend", "-t", "tasks/sound");
  expect(again.exitCode, again.stderr).toBe(0);
  expect(sound()).toEqual(before);
});
