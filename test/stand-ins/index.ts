import { once } from "node:events";
import { readFileSync } from "node:fs";
import express from "express";
import { parse } from "yaml";
import { packagePath } from "../../src/base/package.ts";
import { apify } from "./apify.ts";
import { github } from "./github.ts";
import { linear } from "./linear.ts";
import { notion } from "./notion.ts";

/**
 * One server on loopback that stands in for the four shipped apps, and tells them apart by the Host header.
 * Each app gives `hosts` (a handler for each), `env`, `secrets`, `made()` and `leftovers()`.
 */
export async function startStandIns() {
  const apps = { apify: apify(), github: github(), linear: linear(), notion: notion() };
  const handlers = Object.assign({}, ...Object.values(apps).map((app) => app.hosts));
  const server = express()
    .use(express.json())
    .use((request, response, next) =>
      request.hostname in handlers ? handlers[request.hostname](request, response, next) : next(),
    )
    .listen(0, "127.0.0.1");
  await once(server, "listening");
  const address = `http://127.0.0.1:${server.address().port}`;
  // Every host of an app is routed, so that no client reaches the real one.
  const hosts = Object.keys(apps).flatMap(
    (name) => parse(readFileSync(packagePath(`apps/${name}/app.yaml`), "utf8")).hosts,
  );
  return {
    apps,
    routes: Object.fromEntries(hosts.map((host) => [host, address])),
    env: Object.assign({}, ...Object.values(apps).map((app) => app.env)),
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}
