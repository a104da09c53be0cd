import { createHash } from "node:crypto";
import fc from "fast-check";
import { expect, test } from "vitest";
import { isCredential, urlCredential } from "../../src/secrets/credential.ts";
import { isCredentialName } from "../../src/secrets/names.ts";
import { isOpaque } from "../../src/secrets/opaque.ts";

const LOWER = "abcdefghijklmnopqrstuvwxyz";
const DIGITS = "0123456789";
const BASE62 = LOWER + LOWER.toUpperCase() + DIGITS;
const HEX = `${DIGITS}abcdef`;

/** Evenly random, which fast-check's own strings are not. */
function random(alphabet, length, seed) {
  const bytes = createHash("shake256", { outputLength: length * 2 })
    .update(String(seed))
    .digest();
  return Array.from({ length }, (_, at) => alphabet[bytes.readUInt16BE(at * 2) % alphabet.length]).join("");
}
const randoms = (alphabet, length) => fc.nat().map((seed) => random(alphabet, length, seed));
const uuid = randoms(HEX, 32).map((hex) => hex.replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-"));
const check = (...parts) => fc.assert(fc.property(...parts), { seed: 16, numRuns: 500 });

const word = fc.constantFrom(
  ..."the a of by get id shop order refund scratch workspace evaluation production customer invoice monthly report quick strength python json graphql kubernetes analytics warehouse frankfurt switch typescript workflow backup sandbox".split(
    " ",
  ),
);
const words = fc.array(word, { minLength: 3, maxLength: 8 });
const capital = (text) => text[0].toUpperCase() + text.slice(1);
const segment = fc.oneof(word, uuid, randoms(HEX, 40), randoms(BASE62, 24));
const segments = fc.array(segment, { minLength: 1, maxLength: 4 }).map((parts) => parts.join("/"));

test.each([
  ["letters and digits", BASE62],
  ["base64", `${BASE62}+/`],
  ["base64url", `${BASE62}-_`],
  ["hex", HEX],
  ["base32", `${LOWER.toUpperCase()}234567`],
  ["base36", LOWER + DIGITS],
  ["lower case", LOWER],
  ["a password manager's", `${BASE62}!#$%^&*@`],
])("random text is opaque: %s", (_, alphabet) => {
  // Chance makes some short texts look like words.
  for (const [length, allowed] of [
    [20, 0.03],
    [32, 0.005],
    [64, 0.002],
  ]) {
    const missed = fc.sample(randoms(alphabet, length), { seed: 16, numRuns: 2000 }).filter((text) => !isOpaque(text));
    expect(missed.length / 2000, `${length}: ${missed.slice(0, 8)}`).toBeLessThanOrEqual(allowed);
  }
  check(randoms(alphabet, 19), (text) => !isOpaque(text));
});

test("a token is opaque behind a prefix or a scheme, in JSON, and under an id's name", () => {
  const forms = ["shop_live_%", "Bearer %", '{"user": "me", "login": "%"}', "admin:%"];
  check(randoms(BASE62, 32), fc.constantFrom(...forms), (token, form) =>
    isOpaque(form.replace("%", token), ["SHOP_ID"]),
  );
});

test("a UUID or 32 hex digits is an id under an id's name, and only there", () => {
  const ids = fc.constantFrom("SHOP_ID", "NOTION_SCRATCH_PAGE", "LINEAR_SCRATCH_TEAM", "TENANT", "SHOP_UUID", "db_id");
  const others = fc.constantFrom("SHOP", "SHOP_ACCESS", "SHOP_SESSION_ID", "SHOP_PAID", "SHOP_HOMEPAGE_LOGIN");
  check(fc.oneof(uuid, randoms(HEX, 32)), ids, others, (id, name, other) => {
    expect([isOpaque(id, [name]), isCredential(id, [name]), isOpaque(id, [other])]).toEqual([false, false, true]);
  });
  check(randoms(HEX, 40), (sha) => !isOpaque(sha, ["BASE_COMMIT"]) && isOpaque(sha, ["SHOP"]));
});

test.each([
  ["paths", fc.tuple(fc.constantFrom("/tmp/", "/Users/me/", "./", "../", "~/", "data/", "C:\\", ".cache/"), segments)],
  ["files", fc.tuple(segments, fc.constantFrom(".json", ".tar.gz"))],
  [
    "URLs",
    fc.tuple(
      fc.constantFrom("https://a.test/", "http://localhost:3000/", "postgres://me@db:5432/", "s3://b/", "ssh://git@h/"),
      segments,
      fc.constantFrom("", "?page=2&sort=name", "/@scope/name", "?email=me@a.test", "?key=SHOP-12345"),
    ),
  ],
  ["sentences", fc.tuple(words, segment).map(([some, other]) => [`${capital(some.join(" "))}, ${other}.`])],
  ["names", fc.tuple(words, fc.constantFrom("-", "_", ".", "/")).map(([some, between]) => [some.join(between)])],
  ["names in camel case", words.map((some) => some.filter(({ length }) => length > 2).map(capital))],
  [
    "models and the like",
    fc
      .constantFrom(
        "openrouter/anthropic/claude-sonnet-4.5",
        "claude-3-5-sonnet-20241022",
        "us.anthropic.claude-sonnet-4-5-20250929-v1:0",
        "meta-llama/Llama-4-Maverick-17B-128E-Instruct-FP8",
        "Qwen/Qwen3-235B-A22B-Instruct-2507-GPTQ-Int4",
        "mistralai/Mixtral-8x22B-Instruct-v0.1",
        "hf.co/bartowski/DeepSeek-R1-Distill-Qwen-32B-GGUF:Q4_K_M",
        "TheBloke/CapybaraHermes-2.5-Mistral-7B-AWQ",
        "ft:gpt-4o-mini-2024-07-18:my-org::9aBcDeFg",
        "arn:aws:bedrock:us-east-1:123456789012:application-inference-profile/a1b2c3d4e5f6",
        "2027-01-02T13:14:26.000Z",
        "firstname.lastname+evals@example.com",
        "ec2-203-0-113-25.eu-west-1.compute.amazonaws.com:8443",
        "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36",
        "--max-old-space-size=4096",
        "注文の合計金額を調べて、答えをファイルに書いてください。",
      )
      .map((name) => [name]),
  ],
])("%s are neither opaque nor credentials", (_, parts) => {
  check(parts, (some) => !isOpaque(some.join(""), ["SHOP"]) && !isCredential(some.join(""), ["SHOP"]));
});

test("the usual names for credentials count, and names that only resemble them do not", () => {
  const usual =
    "PAT SHOP_PAT SHOP_PASS SHOP_AUTH SHOP_PASSWD MYSQL_PWD PGPASS SHOP_PASSPHRASE SHOP_CREDS SHOP_JWT SHOP_COOKIE SHOP_PAT_2 SHOP_AUTH_HEADER SHOP_PASS_PROD shopPass X-Auth";
  const others =
    "PATH SHOP_PATH AUTHOR GIT_AUTHOR PASSES BYPASS COMPAT PATTERN PWD OLDPWD AUTH_URL PASS_RATE SSH_AUTH_SOCK";
  expect(usual.split(" ").filter((name) => !isCredentialName(name))).toEqual([]);
  expect(others.split(" ").filter(isCredentialName)).toEqual([]);
  expect(isCredential("/home/me/account.json", ["GOOGLE_APPLICATION_CREDENTIALS"])).toBe(false);
});

test.each([
  ["ghp_", 36],
  ["github_pat_", 82],
  ["glpat-", 20],
  ["npm_", 36],
  ["lin_api_", 40],
  ["xoxb-1234567890-1234567890-", 24],
  ["https://hooks.slack.com/services/T01234567/B01234567/", 24],
])("a token that starts with %s is a credential under any name", (prefix, length) => {
  check(randoms(BASE62, length), (tail) => isCredential(prefix + tail, ["SHOP"]));
});

test("the password of a URL is found, however it is written", () => {
  const starts = fc.constantFrom("https://me:", "redis://:", "mongodb+srv://me:", "jdbc:postgresql://me:");
  const ends = fc.constantFrom("@a.test", "@a:1,b:2/db?ssl=true", "@[::1]:80/@me");
  check(starts, randoms(`${BASE62}@:!$`, 12), ends, fc.boolean(), (before, value, after, escaped) => {
    const url = before + (escaped ? encodeURIComponent(value) : value) + after;
    expect(urlCredential(url)).toEqual({ before, value, after, isLogin: true });
  });
  const token = random(BASE62, 32, 1);
  expect(urlCredential(`https://${token}:x-oauth-basic@a.test`)).toMatchObject({ value: token, isLogin: true });
  expect(urlCredential(`https://a.test/?a=b&api_key=${token}`)).toMatchObject({ value: token, isLogin: false });
  expect(urlCredential("postgres://postgres:postgres@localhost/shop")).toBeUndefined();
});
