import { expect, test } from "vitest";
import { holdsLogin } from "../../src/secrets/login.ts";

const RANDOM = "Zq7Kx2Vb9Wm4Jd8Rt5Hn3Yc6";
const holds = (text, path) => holdsLogin(Buffer.from(text), path);

test.each([
  [`{"access_token": "${RANDOM}", "expires_in": 3600}`],
  [`{"refreshToken":"eyJhbGciOiJIUzI1NiJ9.${RANDOM}.abc"}`],
  [JSON.stringify({ body: JSON.stringify({ token: RANDOM }) })],
  [`access_token=${RANDOM}&scope=repo`],
  [`shop.test:\n  oauth_token: ${RANDOM}\n`],
  [`machine shop.test login ann password ${RANDOM}`],
  [`Authorization: Bearer ${RANDOM}`],
  [`https://ann:${RANDOM}@shop.test\n`],
  ["-----BEGIN OPENSSH PRIVATE KEY-----\nb3Bl\n"],
  ["# Netscape HTTP Cookie File\nshop.test\tFALSE\t/\tTRUE\t0\tsid\t7\n"],
  [`${RANDOM}\n`, "/root/.shop-token"],
  [`${RANDOM}\n`, "/tmp/session.txt"],
])("a login: %s", (text, path) => expect(holds(text, path)).toBe(true));

test.each([
  [`${RANDOM}\n`, "/app/answer.txt"],
  [`{"id": "${RANDOM}", "key": "${RANDOM}", "author": "${RANDOM}", "session_id": "${RANDOM}"}`],
  [`{"nextPageToken": "${RANDOM}", "next_token": "${RANDOM}"}`],
  [`https://files.test/a.png?X-Amz-Security-Token=${RANDOM}`],
  ["token = self.read_the_token_from_settings()"],
  ["-----BEGIN CERTIFICATE-----\nMIIB\n"],
])("no login: %s", (text, path) => expect(holds(text, path)).toBe(false));
