import { expect, test } from "vitest";
import { planExposure } from "../../src/plan/exposure.ts";
import { cellFiles, shopProject, taskFiles } from "../support/shop.ts";

const OPAQUE = "Zq7Kd83Lq0Zx71Mv52Bn94Tc66Wr";
const STUDY = "connector: cli\ntasks: [tasks/buy]\n";
const withValue = (value, files = {}) =>
  shopProject({
    ...cellFiles("shop", "cli", "environment_env:\n  SHOP: ${SHOP_THING}\n"),
    ".env": `SHOP_THING='${value}'\n`,
    ...files,
  });

test("an opaque value is refused, with its place and the fix, and is not shown", () => {
  expect(withValue(OPAQUE).problems(STUDY)).toEqual([
    "apps/shop/cli/cell.yaml:2: the value of SHOP_THING looks random, so it may be a secret. In app shop's app.yaml, write secrets: [SHOP_THING] if it is one, or not_secret: [SHOP_THING] if agents and reports may show it.",
  ]);
});

test.each([
  `https://discord.com/api/webhooks/123456789012345678/${OPAQUE}_${OPAQUE}`,
  `https://mcp.shop.test/s/${OPAQUE}Yf38Qm/mcp`,
  "host=db user=me password=correct-horse dbname=shop",
  "Server=db;User Id=me;Pwd=correct-horse;",
  "me:correct-horse@tcp(db:3306)/shop",
  '{"user": "me", "password": "correct-horse"}',
  "--user me --password correct-horse",
  "--proxy https://me:correct-horse@proxy.test --quiet",
])("a value with a secret among its parts is refused until it is listed: %s", (value) => {
  const project = withValue(value);
  expect(project.problems(STUDY)).toEqual([
    expect.stringMatching(/SHOP_THING (looks random|seems to hold a password)/),
  ]);
  expect(project.problems(`${STUDY}not_secret: [SHOP_THING]`)).toEqual([]);
});

test.each([
  "https://www.notion.so/Quarterly-plan-1f3a9c0e7b2d4e68a5c1d09b7e3f2a64",
  "https://github.com/acme/shop/commit/1f3a9c0e7b2d4e68a5c1d09b7e3f2a641f3a9c0e",
  "https://linear.app/acme/issue/ENG-1234/invoice-totals-are-rounded-down-in-the-monthly-report",
  "https://shop.test/orders/3f2b8c1e-9a4d-4e7b-8c55-0d1e2f3a4b5c",
  "host=db user=postgres password=postgres",
  "user=me password=/run/secrets/db",
])("an ordinary value needs no listing: %s", (value) => {
  expect(withValue(value).problems(STUDY)).toEqual([]);
});

test.each([
  ["an agent", {}, "agents: [{name: nop, env: {A: 'x ${SHOP_THING}'}}]", /study.yaml:3: .* In the config/],
  ["a task", taskFiles("buy", { toml: '[verifier.env]\nA = "${SHOP_THING}"' }), "", /task.toml:6: .* In the config/],
])("an opaque value is refused where only %s uses it", (_, files, settings, message) => {
  const project = shopProject({ ".env": `SHOP_THING=${OPAQUE}`, ...files });
  expect(project.problems(STUDY + settings)).toEqual([expect.stringMatching(message)]);
});

test.each([
  ["secrets: [SHOP_THING]", "", "${SHOP_THING}"],
  ["", "secrets: [SHOP_THING]", "${SHOP_THING}"],
  ["not_secret: [SHOP_THING]", "", OPAQUE],
  ["", "not_secret: [SHOP_THING]", OPAQUE],
  ["not_secret: [SHOP_THING]", "secrets: [SHOP_THING]", "${SHOP_THING}"],
])("app.yaml with %j and a config with %j settle it", (app, config, expected) => {
  const { problems, jobs } = withValue(OPAQUE, { "apps/shop/app.yaml": app }).plan(STUDY + config);
  expect([problems, jobs[0].harbor.agents[0].env.SHOP]).toEqual([[], expected]);
  expect(jobs[0].stored.agents[0].env.SHOP).toBe("${SHOP_THING}");
});

test("not_secret does not let a known token through", () => {
  const { variables } = withValue(`ghp_${OPAQUE}Hs27Jw94`).plan(`${STUDY}not_secret: [SHOP_THING]`);
  expect(variables.secrets.get("SHOP_THING").apps).toEqual(["shop"]);
});

test.each([
  ["https://me:open-sesame@api.shop.test/v1", undefined],
  ["https://me:open-sesame@other.test/v1", /host that is not the app's.*expose_secrets/],
  ["postgres://me:open-sesame@api.shop.test/db", /no HTTP header carries.*expose_secrets/],
  [`https://api.shop.test/?token=${OPAQUE}`, /no HTTP header carries/],
  [`https://me:open-sesame@api.shop.test/?token=${OPAQUE}`, /no HTTP header carries/],
])("%s is guarded or refused", (url, message) => {
  const plan = withValue(url).plan(STUDY);
  const { problems } = planExposure(plan, { config: { agents: [], expose_secrets: false } }, true);
  expect(problems.map((problem) => problem.message)).toEqual(message ? [expect.stringMatching(message)] : []);
  expect(JSON.stringify([problems, plan.jobs[0].harbor])).not.toMatch(new RegExp(`sesame|${OPAQUE}`));
});

test("a model server's URL keeps its password for Harbor, and not for the run's folder", () => {
  const url = "https://me:open-sesame@llm.test/v1";
  const project = shopProject({ ".env": `LLM=${url}\nLLM_AUTH=${OPAQUE}` });
  const agent = "{name: codex, base_url: '${LLM}', env: {A: 'Bearer ${LLM_AUTH}', B: '${UNSET:-b}'}}";
  const [{ harbor, stored }] = project.plan(`${STUDY}agents: [${agent}]`).jobs;
  expect(harbor.agents[0]).toMatchObject({ base_url: url, env: { A: `Bearer ${OPAQUE}`, B: "b" } });
  expect(stored.agents[0]).toMatchObject({ base_url: "${LLM}", env: { A: "Bearer ${LLM_AUTH}", B: "b" } });
});
