import { randomBytes } from "node:crypto";
import { rmSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { Writable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { createRedactor } from "../../src/secrets/redactor.ts";
import { scrubFolder } from "../../src/secrets/scrub.ts";
import { type Figure, figure, repeat, seconds } from "../figure.ts";
import { folder, range } from "../projects.ts";

const REDACTIONS = {
  values: range(6).map(() => randomBytes(24).toString("base64url")),
  prefixes: ["ghp_", "github_pat_", "apify_api_", "lin_api_", "ntn_", "secret_"],
};

/** The scrub and the wrappers' filter, on JSON with random ids, words, and a secret in each 64 kB. */
export async function* streams(): AsyncIterable<Figure> {
  const line = (): string => `{"id":"${randomBytes(18).toString("base64")}","text":"the agent got a secret result"}\n`;
  const chunk = Buffer.from(`${range(1000).map(line).join("")}${REDACTIONS.values[0]}`.slice(-64_000));
  for (const megabytes of [100, 1000]) {
    const chunks = Array<Buffer>(Math.round((megabytes * 1e6) / chunk.length)).fill(chunk);
    const source = folder();
    await writeFile(join(source, "trajectory.json"), chunks);
    const jobs = {
      "The scrub": () => scrubFolder(source, join(folder(), "out"), REDACTIONS),
      "The filter": () =>
        pipeline(chunks, createRedactor(REDACTIONS).stream(), new Writable({ write: (_, __, done) => done() })),
    };
    for (const [name, job] of Object.entries(jobs)) {
      const before = process.memoryUsage.rss();
      let peak = before;
      const watch = setInterval(() => (peak = Math.max(peak, process.memoryUsage.rss())), 20);
      const speeds = await repeat(megabytes > 100 ? 1 : 3, async () => megabytes / (await seconds(job)));
      clearInterval(watch);
      yield figure(`${name}, ${megabytes} MB`, "MB/s", speeds);
      yield figure(`${name}, ${megabytes} MB: memory added`, "MB", [(peak - before) / 2 ** 20]);
    }
    rmSync(source, { recursive: true });
  }
}
