import fc from "fast-check";
import { expect, test } from "vitest";
import { matchesHost, normalizeHost } from "../../src/base/hosts.ts";
import { admit } from "../../src/gateway/policy/admit.ts";
import { hostNetwork } from "../../src/gateway/policy/network.ts";
import { judgeTarget } from "../../src/gateway/policy/rules.ts";
import { isCredentialHeader } from "../../src/secrets/names.ts";
import { specOf } from "./support.ts";

// Nothing here connects or resolves: the addresses are only data.
const PUBLIC = "93.184.215.14";
const context = (network_mode = "public", allowed_hosts = [], changes = {}, phase = "agent") => ({
  spec: specOf(changes),
  phase,
  policy: { network_mode, allowed_hosts },
});

function outcome(now, host: string, addresses = [PUBLIC], port = 443, proxy?: URL) {
  const network = { resolve: async () => addresses, proxyFor: () => proxy };
  return admit(now, { host: normalizeHost(host), port }, true, network).then(
    (destination) => destination.addresses,
    (error) => error.fault,
  );
}

test.each([
  ["example.com", "EXAMPLE.com.", 443, true],
  ["example.com", "notexample.com", 443, false],
  ["*.example.com", "a.b.example.com", 443, true],
  ["*.example.com", "example.com", 443, false],
  ["localhost:3000", "localhost", 3001, false],
  ["localhost:3000", "localhost", undefined, true],
  ["[::1]:3000", "0:0::1", 3000, true],
  ["10.0.0.0/8", "::ffff:10.1.2.3", 80, true],
  ["10.0.0.0/8", "10.example.com", 80, false],
  ["2001:db8::/32", "2001:db8::5", 80, true],
])("%s against %s:%s is %s", (pattern, host, port, expected) => {
  expect(matchesHost(pattern, host, port)).toBe(expected);
});

test("credential headers are told from others by name", () => {
  const credentials = ["Authorization", "Cookie", "X-Api-Key", "apikey", "Private-Token", "X-Auth-Token"];
  const others = ["User-Agent", "Idempotency-Key", "Proxy-Authorization", "X-Monkey", "Referer"];
  expect([...credentials, ...others].filter(isCredentialHeader)).toEqual(credentials);
});

test.each(
  "127.0.0.1 0x7f.1 017700000001 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 100.64.0.1 169.254.169.254 168.63.129.16 224.0.0.1 :: ::1 fe80::1 fd00:ec2::254 ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::a00:1 2002:a00:1::".split(
    " ",
  ),
)("%s is closed, by itself and behind a name", async (address) => {
  expect(await outcome(context(), address)).toBe("blocked");
  expect(await outcome(context(), "example.com", [normalizeHost(address)])).toBe("blocked");
});

test("of a name's addresses, only the public ones are used", async () => {
  const inner = fc.ipV4().map((address) => address.replace(/^\d+/, "10"));
  await fc.assert(
    fc.asyncProperty(inner, async (address) => {
      expect(await outcome(context(), "example.com", [address, PUBLIC, `::ffff:${address}`])).toEqual([PUBLIC]);
    }),
    { seed: 4 },
  );
});

test.each([
  ["wiki.corp", true],
  ["10.0.0.0/8", true],
  ["10.0.0.7", true],
  ["*.corp", false],
  ["0.0.0.0/0", false],
])("an allowlist of %s opens a private host: %s", async (entry, open) => {
  expect(await outcome(context("allowlist", [entry]), "wiki.corp", ["10.0.0.7"])).toEqual(
    open ? ["10.0.0.7"] : "blocked",
  );
});

test("an allowlist admits names, wildcards and ranges, and nothing else", async () => {
  const now = context("allowlist", ["a.test", "*.b.test", "8.8.8.0/24"]);
  expect(await outcome(now, "a.test")).toEqual([PUBLIC]);
  expect(await outcome(now, "x.b.test")).toEqual([PUBLIC]);
  expect(await outcome(now, "c.test", ["8.8.8.8", PUBLIC])).toEqual(["8.8.8.8"]);
  expect(await outcome(now, "c.test")).toBe("blocked");
});

test("a name that an allowlist of names leaves out is refused before any look-up", () => {
  expect(judgeTarget(context("allowlist", ["a.test"]), { host: "c.test", port: 443 }, null).refusal).toContain(
    "allowed_hosts",
  );
});

test("with no network, the cell's hosts and the model's are still open, and the API is for the verifier", async () => {
  const changes = { openUrls: ["https://model.test/v1"], namedHosts: ["named.test"] };
  const hosts = ["mcp.acme.test", "model.test", "api.acme.test", "named.test"];
  const under = (phase) => Promise.all(hosts.map((host) => outcome(context("no-network", [], changes, phase), host)));
  expect(await under("agent")).toEqual([[PUBLIC], [PUBLIC], "blocked", "blocked"]);
  expect(await under("probe")).toEqual(await under("agent"));
  expect(await under("verifier")).toEqual([[PUBLIC], [PUBLIC], [PUBLIC], "blocked"]);
  expect(await outcome(context("no-network", [], changes), "model.test", [PUBLIC], 22)).toBe("blocked");
});

test("a name that does not resolve here is left to the user's proxy", async () => {
  expect(await outcome(context(), "a.test", [])).toBe("dns");
  expect(await outcome(context(), "a.test", [], 443, new URL("http://proxy.test"))).toEqual([]);
});

test("NO_PROXY and the loopback go around the user's proxy", () => {
  const { proxyFor } = hostNetwork({ HTTPS_PROXY: "proxy.test:8080", NO_PROXY: ".corp, a.test,10.0.0.0/8" });
  const hosts = ["wiki.corp", "a.test", "x.a.test", "10.1.1.1", "localhost", "b.test"];
  expect(hosts.filter((host) => proxyFor({ host, port: 443 }, true))).toEqual(["b.test"]);
});

test.each([
  ["agent", [], true, "unaccounted"],
  ["agent", ["other"], true, "unaccounted"],
  ["agent", ["acme"], true, null],
  ["agent", null, true, null],
  ["agent", [], false, null],
  ["setup", [], true, null],
])("in the %s phase, tags %j, metered %s: the escape is %s", (phase, tags, metered, expected) => {
  const now = context("public", [], { apps: [{ ...specOf().apps[0], metered }] }, phase);
  expect(judgeTarget(now, { host: "mcp.acme.test", port: 443 }, tags)).toMatchObject({
    refusal: null,
    escape: expected,
  });
});
