import { Router } from "express";
import { z } from "zod";
import { alphanumeric, authorize, found, mcpHandler, mount, now, text } from "./kit.ts";

const MEMORY_LIMIT = { status: 402, type: "actor-memory-limit-exceeded" };
const newId = () => alphanumeric(17);
const sendLog = (_request, response) => response.type("text").send("ACTOR: Starting.\nACTOR: Finished.\n");

/** Apify's API as apify-cli uses it, and the default tools and the resources of @apify/actors-mcp-server. */
export function apify() {
  const token = `apify_api_${alphanumeric(36)}`;
  const user = { id: newId(), username: "tester", proxy: { password: `apify_proxy_${alphanumeric(36)}` } };
  const account = openAccount();
  const guard = authorize([`Bearer ${token}`], {
    error: { type: "user-or-token-not-found", message: "User was not found or authentication token is not valid" },
  });
  const api = mount(Router(), routes(account, user)).use((error, _request, response, _next) =>
    response
      .status(error.status ?? 500)
      .json({ error: { type: error.type ?? "record-not-found", message: error.message } }),
  );
  return {
    hosts: {
      "api.apify.com": Router().use("/v2", guard).get("/v2/logs/:run", sendLog).use("/v2", api),
      "mcp.apify.com": Router().all("/", guard, mcpHandler("apify-mcp-server", tools(account), resources(account))),
    },
    env: { APIFY_TOKEN: token },
    secrets: [token, user.proxy.password],
    made: () => account.things.length,
    leftovers: () => account.things.filter((thing) => !thing.deleted),
  };
}

function openAccount() {
  const ids = { "web-scraper": "moJRLRc85AitArpNN", "cheerio-scraper": newId(), "rag-web-browser": newId() };
  const actors = Object.entries(ids).map(([name, id]) => ({
    id,
    name,
    username: "apify",
    userId: "apify",
    versions: [],
  }));
  const things = [];
  const all = (kind) => things.filter((thing) => thing.kind === kind && !thing.deleted);
  const actor = (key) => found(actors.find(({ id, name }) => [id, `apify~${name}`].includes(key.replace("/", "~"))));
  const create = (kind, fields) => things[things.push({ kind, id: newId(), ...fields }) - 1];
  const start = (key, input) => {
    // A free plan has the memory for one run. Here a run holds it until its trial deletes the run.
    if (all("actor-runs").length > 0) throw Object.assign(new Error("Too much memory"), MEMORY_LIMIT);
    const item = { crawl: { httpStatusCode: 200, loadedAt: now() }, metadata: { url: input.query } };
    return create("actor-runs", {
      actId: actor(key).id,
      status: "SUCCEEDED",
      buildNumber: "1.0.1",
      options: { timeoutSecs: 300, memoryMbytes: 8192 },
      startedAt: now(),
      finishedAt: now(),
      defaultDatasetId: create("datasets", { items: [item] }).id,
      defaultKeyValueStoreId: create("key-value-stores", { records: { INPUT: input } }).id,
      defaultRequestQueueId: create("request-queues").id,
    });
  };
  const get = (kind, key) => found(all(kind).find(({ id, name }) => key === id || key === `~${name}`));
  return { actors, things, all, actor, create, start, get };
}

function routes({ all, actor, create, start, get }, user) {
  const records = (key) => get("key-value-stores", key).records;
  const runsOf = (key) => all("actor-runs").filter((run) => run.actId === actor(key).id);
  // The API answers under both names.
  const actorRoutes = ["acts", "actors"].map((acts) => ({
    [`GET /${acts}/:key`]: ({ key }) => ({ data: actor(key) }),
    [`GET /${acts}/:key/runs`]: ({ key }) => ({ data: { items: runsOf(key).reverse() } }),
    [`POST /${acts}/:key/runs`]: ({ key }, input) => ({ data: start(key, input) }),
  }));
  return {
    ...Object.assign({}, ...actorRoutes),
    "GET /users/:key": ({ key }) => ({ data: key === "me" ? user : { username: key } }),
    "GET /datasets/:key/items": ({ key }) => get("datasets", key).items,
    "POST /datasets/:key/items": ({ key }, items) => void get("datasets", key).items.push(...items),
    "GET /key-value-stores/:key/records/:record": ({ key, record }) => found(records(key)[record]),
    "PUT /key-value-stores/:key/records/:record": ({ key, record }, value) =>
      void Object.assign(records(key), { [record]: value }),
    "POST /:kind": ({ kind, name }) => {
      if (!/^[a-z0-9][a-z0-9-]{0,61}[a-z0-9]$/i.test(name)) throw Object.assign(new Error("Bad name"), { status: 400 });
      return { data: create(kind, { name, items: [], records: {} }) };
    },
    "GET /:kind/:key": ({ kind, key }) => {
      const { items, records, ...data } = get(kind, key);
      return { data };
    },
    "DELETE /:kind/:key": ({ kind, key }) => void Object.assign(get(kind, key), { deleted: true }),
  };
}

/** The real server gives any address of the API as a resource. */
function resources({ actor }) {
  return { "https://api.apify.com/v2/acts/{key}": ({ key }) => ({ data: actor(key) }) };
}

function tools({ actors, actor, start, get }) {
  const structured = (value) => ({ content: [text(value), text("Done.")], structuredContent: value });
  // As on the real server, an Actor's card has its id in the structured form, and not in the text.
  const card = ({ id, name }) => ({ id, fullName: `apify/${name}`, url: `https://apify.com/apify/${name}` });
  const cardText = ({ fullName, url }) => `## \`${fullName}\`\n- **URL:** ${url}`;
  const withCards = (cards, structuredContent) => ({
    content: [text(cards.map(cardText).join("\n\n"))],
    structuredContent,
  });
  const runResult = ({ id, actId, status, defaultDatasetId }) =>
    structured({ runId: id, actorId: actId, status, storages: { datasets: { default: { id: defaultDatasetId } } } });
  return {
    "search-actors": [{ keywords: z.string() }, () => withCards(actors.map(card), { actors: actors.map(card) })],
    "fetch-actor-details": [
      { actor: z.string() },
      (input) => {
        const actorInfo = card(actor(input.actor));
        return withCards([actorInfo], { actorInfo });
      },
    ],
    "call-actor": [
      { actor: z.string(), input: z.looseObject({}) },
      // The real call returns after a while, whether or not the run has finished.
      ({ actor: key, input }) => runResult({ ...start(key, input), status: "RUNNING" }),
    ],
    "get-actor-run": [
      { runId: z.string(), waitSecs: z.int().max(45).optional() },
      ({ runId }) => runResult(get("actor-runs", runId)),
    ],
    "get-dataset-items": [
      { datasetId: z.string(), limit: z.int().default(20) },
      ({ datasetId, limit }) => structured({ datasetId, items: get("datasets", datasetId).items.slice(0, limit) }),
    ],
    "get-key-value-store-record": [
      { keyValueStoreId: z.string(), recordKey: z.string() },
      ({ keyValueStoreId, recordKey }) =>
        structured({ key: recordKey, value: found(get("key-value-stores", keyValueStoreId).records[recordKey]) }),
    ],
  };
}
