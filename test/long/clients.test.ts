import { expect, test } from "vitest";
import { acmeProject, answers, WITH_TOKEN } from "../gateway/acme.ts";
import { TOKEN } from "../gateway/support.ts";
import { filesHolding } from "../support/leak.ts";
import { cellFiles, taskFiles } from "../support/shop.ts";

const GITHUB_TOKEN = "ghp_Tn4Wq8Lc2Xv6Bz1Rk5Jm9Hd3Fs7Gy0PaUe2i";
const APIFY_TOKEN = "apify_api_Vb7Nx3Qe9Zr1Mk5Tc8Lw2Hy6Ds4Jf0GuAo5p";

const NO_PROXY = "unset HTTPS_PROXY https_proxy HTTP_PROXY http_proxy NODE_USE_ENV_PROXY;";
const CURL = 'curl -sS -H "Authorization: Bearer $ACME_TOKEN"';
const fetchOf = (url: string) =>
  `node -e 'fetch("${url}", {headers: {authorization: "Bearer " + process.env.ACME_TOKEN}}).then((r) => r.text()).then(console.log)'`;
const python = (code: string) =>
  `python3 -c 'import os; url = "https://api.acme.test"; headers = {"Authorization": "Bearer " + os.environ["ACME_TOKEN"]}; ${code}'`;

const clientsOf = (port: number) => ({
  curl: `${CURL} https://api.acme.test`,
  "curl-plain": `${CURL} http://api.acme.test`,
  "curl-no-proxy": `${NO_PROXY} ${CURL} https://api.acme.test`,
  "curl-localhost": `${CURL} http://localhost:${port}`,
  urllib: python(
    "import ssl, urllib.request as u; c = ssl.create_default_context(); c.verify_flags |= ssl.VERIFY_X509_STRICT; print(u.urlopen(u.Request(url, headers=headers), context=c).read())",
  ),
  requests: python("import requests; print(requests.get(url, headers=headers).text)"),
  httpx: python("import httpx; print(httpx.get(url, headers=headers).text)"),
  fetch: fetchOf("https://api.acme.test"),
  "fetch-plain": fetchOf("http://api.acme.test"),
  "fetch-no-proxy": `${NO_PROXY} ${fetchOf("https://api.acme.test")}`,
  "fetch-localhost": fetchOf(`http://127.0.0.1:${port}`),
  wrapper: "mcp-call acme whoami",
  mcpc: 'mcpc connect https://mcp.acme.test/mcp @acme --header "Authorization: Bearer $ACME_TOKEN" >/dev/null && mcpc @acme tools-call whoami',
  gh: "gh api user",
  apify: "apify info",
});

// As people write them: no flag for a proxy, and the token in the argument list.
const WRAPPER = `#!/bin/bash
exec mcp-remote https://mcp.acme.test/mcp --header "Authorization: Bearer $ACME_TOKEN" 2> >(sed "s/$ACME_TOKEN/hidden/g" >&2)
`;

const onlyFor =
  (token: string, answer: object) =>
  (response, { headers }) =>
    headers.authorization?.endsWith(` ${token}`)
      ? response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(answer))
      : response.writeHead(401).end();

test("real clients reach their apps with nothing configured for the gateway", async () => {
  const handlers = {
    "/big": (response) => response.end(Buffer.alloc(20_000_000)),
    "/user": onlyFor(GITHUB_TOKEN, { login: "you are known" }),
    "/repos/cli/cli": onlyFor(GITHUB_TOKEN, {}),
    "/v2/users/me": onlyFor(APIFY_TOKEN, { data: { id: "1", username: "you are known" } }),
  };
  const solve = (port: number) => [
    ...Object.entries(clientsOf(port)).map(([name, command]) => `echo ${name}: $( (${command}) 2>&1)`),
    `${CURL} https://api.acme.test/big | ${CURL} --data-binary @- https://api.acme.test/upload`,
    "echo 42 > answer.txt",
  ];
  const { run, app, dir } = await acmeProject(
    ({ port }) => ({
      "images/base/acme-proxy.sh": WRAPPER,
      ...cellFiles(
        "acme",
        "mcp",
        `${WITH_TOKEN}hosts: [api.acme.test, mcp.acme.test, "localhost:${port}"]
mcp_servers: [{name: acme, transport: stdio, command: /usr/local/bin/acme-proxy}]`,
      ),
      ...taskFiles("clients", {
        apps: ["acme", "github", "apify"],
        // Whatever else a client tries, such as a check for updates, stays on this machine.
        toml: '[environment]\nnetwork_mode = "no-network"',
        solve: solve(port).join("\n"),
      }),
    }),
    { handlers, copy: ["apps/github", "apps/apify"] },
  );
  const { trials, all } = await run("connector: cli\napp_connectors: {acme: mcp}\nallow_escapes: true", {
    env: { GITHUB_TOKEN, APIFY_TOKEN },
    hosts: ["github.com", "*.github.com", "apify.com", "*.apify.com"],
  });
  const [trial] = Object.values(trials);
  expect(trial?.outcome, all).toBe("passed");
  const expected = Object.keys(clientsOf(0)).map((name) => [name, expect.stringContaining("you are ")]);
  expect(answers(trial.read("agent/oracle.txt"))).toEqual(Object.fromEntries(expected));
  expect(app.requests.find(({ path }) => path === "/upload")?.body.length).toBe(20_000_000);
  expect(filesHolding(dir, [TOKEN, GITHUB_TOKEN, APIFY_TOKEN])).toEqual([]);
});
