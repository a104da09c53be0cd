import { existsSync, readdirSync, rmSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test } from "vitest";
import { judge } from "../../src/report/gate/judge.ts";
import { writeHtml } from "../../src/report/html.ts";
import { summarize } from "../../src/report/summary.ts";
import { trajectoryOf } from "../support/job.ts";
import { tempDir } from "../support/project.ts";
import { simulatedStudy } from "./simulated-study.ts";
import { arm, saying, usage, writeRun } from "./support.ts";

const onPath = (name) => (process.env.PATH ?? "").split(delimiter).map((dir) => join(dir, name));
const executablePath =
  process.env.CHROMIUM || ["chromium", "chromium-browser", "google-chrome"].flatMap(onPath).find(existsSync);
const ARMS = ["mcp", "cli", "skill", "mcpc"];

let browser;
beforeAll(async () => {
  if (executablePath) browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
  else console.warn("Skipping the HTML report's tests: there is no chromium on PATH, and CHROMIUM is not set.");
});
beforeEach(({ skip }) => skip(!browser, "no Chromium"));
afterAll(() => browser?.close());

/** Opens the report of these trials from the disk. The test fails if the page throws, or asks the network for anything. */
async function open(trials, options = {}, gate = {}) {
  const dir = tempDir();
  const summary = summarize({ trials: writeRun(dir, trials), arms: ARMS, gate: judge({ trials }, gate) });
  const file = join(dir, "report.html");
  await writeHtml(summary, file);
  const page = await browser.newPage({ viewport: { width: 1200, height: 900 }, ...options });
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => faults.push(message.text()));
  page.on("request", (request) => request.url().startsWith("file:") || faults.push(request.url()));
  onTestFinished(async () => {
    await page.close();
    expect(faults).toEqual([]);
  });
  await page.goto(pathToFileURL(file).href);
  return { page, dir, file, summary };
}

test("the page is one file that opens with the answer, and plots each interval where it lies", async () => {
  const { page, dir, summary } = await open(simulatedStudy(), { viewport: { width: 1160, height: 1130 } });
  expect(readdirSync(dir).filter((name) => !name.startsWith("job-"))).toEqual(["report.html", "run.json"]);
  expect(await page.textContent(".answer")).toContain(summary.answers[0].text);
  expect(await page.locator(".point").count()).toBe(4);
  expect(await page.content()).not.toContain(dir);
  const [track, range] = await Promise.all(
    [".track", ".track .range"].map((name) => page.locator(name).first().boundingBox()),
  );
  expect((range.x - track.x) / track.width).toBeCloseTo(summary.arms[0].pass_rate.low, 2);
  expect((range.x + range.width - track.x) / track.width).toBeCloseTo(summary.arms[0].pass_rate.high, 2);
  // This is how docs/report.png is made.
  if (process.env.REPORT_SCREENSHOT) await page.screenshot({ path: process.env.REPORT_SCREENSHOT });
});

test("the page names what failed the gate, and calls no arm cheaper for giving up", async () => {
  const trials = [
    ...arm("cli", "PPP ".repeat(6), { usage: usage(0.2) }),
    ...arm("mcp", "FFF ".repeat(6), { usage: usage(0.1) }),
  ];
  const { page } = await open(trials, {}, { failIfWorse: true });
  expect(await page.textContent(".notice")).toMatch(/^Gate failed: mcp .*task-6: 3\/3 → 0\/3/);
  expect(await page.textContent(".answer")).toContain("Pick cli");
  expect(await page.textContent("main")).not.toMatch(/costs? (less|more)/);
});

test("the page shows how often an arm did not start, and why a trial failed", async () => {
  const { page } = await open([...arm("mcp", "PE"), ...arm("cli", "F", { cause: "app 5xx" })]);
  const table = page.locator("table", { has: page.locator("th", { hasText: "did not start" }) });
  expect(await table.locator("tbody tr > :last-child").allTextContents()).toEqual(["1", ""]);
  expect(await page.locator("#trials .pill").allTextContents()).toEqual(["passed", "error: probe", "failed: app 5xx"]);
});

test("a square of the heat map leads to its trials, and a trial to another beside it", async () => {
  const { page } = await open(simulatedStudy(2));
  await page.getByRole("button", { name: "find-blockers under cli" }).click();
  expect(await page.locator("#trials a").allTextContents()).toEqual(["find-blockers", "find-blockers"]);
  await page.locator("#trials a").first().click();
  const text = await page.textContent("dialog[open] article");
  for (const part of ["Context by turn", "tracker: issue list", "answer: ", "I will list"])
    expect(text).toContain(part);
  await page.getByLabel("Compare with").selectOption({ index: 1 });
  const [left, right] = await Promise.all([1, 0].map((index) => page.locator("article").nth(index).boundingBox())).then(
    (boxes) => boxes.reverse(),
  );
  expect([right.y, right.x]).toEqual([left.y, expect.closeTo(left.x + left.width, 0)]);
  await page.reload();
  await page.locator("article").nth(1).waitFor();
  await page.keyboard.press("Escape");
  await expect.poll(() => page.url()).not.toContain("#");
});

test("filters narrow the tasks and the trials, and each agent and model has its own view", async () => {
  const { page } = await open([...arm("mcp", "P F E"), ...arm("cli", "P P P"), ...arm("cli", "F", { model: "other" })]);
  await page.getByLabel("Only where arms differ").check();
  expect(await page.locator("#tasks td.left").allTextContents()).toEqual(["task-2", "task-3"]);
  await page.getByLabel("Outcome").selectOption("Error");
  expect(await page.locator("#trials a").allTextContents()).toEqual(["task-3"]);
  await page.getByRole("button", { name: "opencode with other" }).click();
  expect(await page.locator("#trials .pill").allTextContents()).toEqual(["failed"]);
});

test("on a phone in the dark, the page is dark and nothing spills sideways", async () => {
  const { page } = await open(simulatedStudy(1), { viewport: { width: 360, height: 740 }, colorScheme: "dark" });
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
  expect(await page.evaluate(() => getComputedStyle(document.body).backgroundColor)).toBe("rgb(14, 17, 22)");
  await page.locator("#trials a").first().click();
  expect(await page.locator("dialog[open]").evaluate((dialog) => dialog.scrollWidth)).toBe(360);
});

test("text from agents and users stays text", async () => {
  const text = '</script><!--<script><img src="x" id="injected">$&';
  const files = {
    "agent/trajectory.json": trajectoryOf([{ name: text, output: text, message: text }]),
    "verifier/test-stdout.txt": text,
  };
  const { page } = await open(saying(text, { files }));
  await page.locator("#trials a").last().click();
  expect(await page.locator("dialog[open] .agent .said").textContent()).toBe(text);
  expect(await page.locator("#injected").count()).toBe(0);
});

test("a large run's transcripts sit beside the page, and are not read again", async () => {
  const { page, dir, file, summary } = await open(simulatedStudy(11));
  rmSync(join(dir, "job-0"), { recursive: true });
  await writeHtml({ ...summary, trials: summary.trials.slice(0, -1) }, file);
  expect(readdirSync(join(dir, ".report.html.transcripts"))).toHaveLength(summary.trials.length - 1);
  await page.reload();
  expect(await page.locator("#trials tbody tr").count()).toBe(30);
  await page.locator("#trials a").first().click();
  expect(await page.textContent("dialog[open] article")).toContain("I will list the open issues first.");
});

test("the page divides each arm's context, and says what its tools cost", async () => {
  const shares = [
    { part: "harness", tokens: 6000 },
    { part: "connector", app: "app", tokens: 2000 },
  ];
  const apps = [{ app: "app", tools: [], tool_count: 41, schema_bytes: 119_600, skill_read: null }];
  const { page } = await open(arm("mcp", "P", { apps, context: { turns: 2, shares } }));
  const [bar, schemas] = await Promise.all(
    [".parts", ".parts .part-connector"].map((name) => page.locator(name).boundingBox()),
  );
  expect(schemas.width / bar.width).toBeCloseTo(0.25, 2);
  expect(await page.textContent("main")).toContain("mcp pays 1k tokens a turn for 41 tools, of which none was used.");
  expect(await page.textContent("main")).not.toContain("kB");
});
