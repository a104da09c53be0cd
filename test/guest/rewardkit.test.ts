import { expect, test } from "vitest";
import { verifierFiles } from "../../src/generate/trial-files.ts";
import { CHECK_FAULT_FILE } from "../../src/record/evidence.ts";
import { script, startTrial } from "./support.ts";

const IMPORTS = "import ast, os, sys\nfrom connector_evals import *\nfrom rewardkit import criterion\n";
const criterion = (body, name = "check") => `${IMPORTS}@criterion\ndef ${name}(workspace):\n    ${body}\n`;
const get = (path) => `return request_json("http://127.0.0.1:${path}", headers={})["ok"]`;
const JUDGE = '[judge]\njudge = "openai/gpt-5"\nfiles = []\n[[criterion]]\ndescription = "Is it right?"\n';

async function verify(files, command = "rewardkit /tests", env = {}) {
  const tests = Object.entries(files).map(([path, content]) => ({ path: `/tests/${path}`, content }));
  const { sh, serve } = await startTrial({}, [...verifierFiles(), ...tests, { path: "/app/a.txt", content: " {7\n" }]);
  if (JSON.stringify([files, env]).includes(":8000")) await serve();
  const read = async (name) => JSON.parse((await sh(`cat /logs/verifier/${name}`)).stdout || "null");
  const result = await sh(`set -euo pipefail\n${command}`, env);
  return { ...result, reward: await read("reward.json"), fault: await read(CHECK_FAULT_FILE) };
}

test("checks are scored without importing litellm", async () => {
  const body = `assert answer("/app/a.txt") == "{7" and "litellm" not in sys.modules; ${get("8000/status/200")}`;
  expect(await verify({ "check.py": criterion(body) })).toMatchObject({ code: 0, reward: { reward: 1 }, fault: null });
});

test.each([
  ["a missing answer", "answer", criterion('return answer("/app/none") == "7"')],
  ["a missing answer, read on loading", "answer", `${IMPORTS}answer("/app/none")`],
  ["a malformed answer, read on loading", "answer", `${IMPORTS}int(answer("/app/a.txt"))`],
  ["a mistake of its own on loading", "cannot-start", `${IMPORTS}int("seven")`],
  ["a malformed answer", "answer", criterion('return ast.literal_eval(answer("/app/a.txt"))')],
  ["an answer that reads like an outage", "answer", criterion('return int("ConnectionError: HTTP 503")')],
  ["HTTP 404", "answer", criterion(get("8000/status/404"))],
  ["HTTP 401", "unreachable", criterion(get("8000/status/401"))],
  [
    "HTTP 503 in httpx",
    "unreachable",
    criterion('import httpx; httpx.get("http://127.0.0.1:8000/status/503").raise_for_status()'),
  ],
  ["a refused connection", "unreachable", criterion(get("8001"))],
  ["a server that the agent did not start", "answer", criterion(get("8002"))],
  ["a name that does not resolve", "unreachable", criterion('return request_json("http://api.test/", headers={})')],
  ["a syntax error", "cannot-start", "def ("],
  ["a missing module", "cannot-start", criterion("import no_such_module")],
  ["a missing variable", "cannot-start", criterion("return trial_id()")],
  ["no criteria", "cannot-start", ""],
])("%s is put down to %s", async (_, cause, check) => {
  const result = await verify({ "check.py": check }, undefined, { CONNECTOR_EVALS_GATEWAY_PORTS: "8000,8001" });
  expect(result).toMatchObject({ code: 1, reward: null, fault: { cause } });
});

test("a 500 from the agent's own server is put down to the answer", async () => {
  const { fault } = await verify({ "check.py": criterion(get("8000/status/500")) });
  expect(fault).toEqual({ cause: "answer", message: expect.stringContaining("500") });
});

test("a judge that refuses the key is an error, not a zero", async () => {
  const env = { OPENAI_API_KEY: "made-up", OPENAI_BASE_URL: "http://127.0.0.1:8000/status/401" };
  const { reward, fault } = await verify({ "judge.toml": JUDGE }, undefined, env);
  expect(reward).toBeNull();
  expect(fault).toEqual({ cause: "unreachable", message: expect.stringContaining("AuthenticationError") });
});

test.each([
  `curl -LsSf https://astral.sh/uv/0.9.7/install.sh | sh
   source $HOME/.local/bin/env
   uvx --from harbor-rewardkit==0.1.4 rewardkit /tests`,
  `apt-get update -qq && apt-get install -y --no-install-recommends curl ca-certificates
   curl -fsSLo i.sh https://astral.sh/uv/install.sh && sh i.sh
   export PATH="$HOME/.local/bin:$PATH"
   uvx -q --python 3.12 --from=harbor-rewardkit@0.1.4 rewardkit /tests`,
  `wget -qO- https://astral.sh/uv/install.sh | bash
   ~/.local/bin/uvx --with harbor-rewardkit==0.1.4 rewardkit /tests`,
])("the common test.sh passes with no network (%#)", async (command) => {
  const result = await verify({ "check.py": criterion("return True") }, command);
  expect(result).toMatchObject({ code: 0, stderr: "", reward: { reward: 1 } });
});

test("any other use of curl, uvx and apt-get goes to the real one", async () => {
  const real = ["uvx", "apt-get"].map((name) => script(`/usr/local/bin/${name}`, `echo ${name} "$@"`));
  const { sh, serve } = await startTrial({}, [...verifierFiles(), ...real]);
  await serve();
  const { stdout } = await sh(`uvx --from harbor-rewardkit==0.2.3 rewardkit /tests
    uvx --with=pandas --from harbor-rewardkit==0.1.4 rewardkit /tests
    apt-get update; apt-get install -y curl sqlite3
    curl -s http://127.0.0.1:8000/status/200`);
  expect(stdout.split("\n")).toEqual([
    "uvx --from harbor-rewardkit==0.2.3 rewardkit /tests",
    expect.stringMatching(/^uvx --with=pandas --from harbor-rewardkit==0.1.4 python \S+launcher.py \/tests$/),
    "apt-get update",
    "apt-get install -y curl sqlite3",
    '{"ok": true}',
  ]);
});
