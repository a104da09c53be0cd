import { expect, test } from "vitest";
import { diagnose } from "../../src/meter/diagnose.ts";

const app = { name: "acme", secrets: ["ACME_TOKEN"] };
const request = (changes) => ({
  host: "api.acme.test",
  port: 443,
  method: "GET",
  app: "acme",
  status: null,
  fault: null,
  escape: null,
  ...changes,
});

test.each([
  [{ status: 401 }, "bad token", false, "ACME_TOKEN"],
  [{ status: 401, no_token: true, phase: "probe" }, "bad token", false, "the cell passes it on"],
  [{ status: 401, no_token: true, phase: "verifier" }, "bad token", false, "verifier_env"],
  [{ status: 403 }, "bad token", false, "scopes of ACME_TOKEN"],
  [{ status: 429 }, "app rate limit", true, "max_concurrent_trials"],
  [{ status: 503 }, "app server", true, "503"],
  [{ fault: "blocked", app: null }, "blocked host", false, "allowed_hosts"],
  [{ fault: "tls" }, "app server", true, "NODE_EXTRA_CA_CERTS"],
  [{ fault: "tls", method: "HANDSHAKE" }, "certificate", false, "SSL_CERT_FILE"],
  [{}, "app server", true, "no answer"],
])("%j is named as %s", (changes, cause, retryable, advice) => {
  expect(diagnose([request(changes)], app)).toEqual({
    cause,
    retryable,
    app: "acme",
    message: expect.stringContaining(advice),
  });
});

test("a fault that the host got over, a 404 and another app's fault explain nothing", () => {
  const requests = [{ status: 429 }, { status: 200 }, { status: 404 }, { status: 401, app: "other" }];
  expect(diagnose(requests.map(request), app)).toBeUndefined();
});
