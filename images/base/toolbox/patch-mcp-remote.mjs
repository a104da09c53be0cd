// Usage: node patch-mcp-remote.mjs DIST_FOLDER
// mcp-remote is plumbing, so an agent must get through it just what it would get from the server directly.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** What each patch is for, the code that it finds, and what replaces that. */
const PATCHES = [
  [
    // That session doubles a slow start, and a server of the newest revision alone refuses it.
    "opens no trial session before the client's",
    /if \(!sseTransport\) \{(?=\s+debugLog\("Creating test transport)/,
    "if (false) {",
  ],
  // Servers choose their tools by the client's name.
  ["keeps the client's name", /if \(clientInfo\) clientInfo\.name = .*/, ""],
  ["leaves the wait for a server to the client", /if \(.*\) scheduleInitializeTimeout\(message\);/, ""],
  // Otherwise a server that ends each stream with `retry: 0` is flooded.
  ["pauses before it reconnects", /return this\._serverRetryMs;/, "return Math.max(this._serverRetryMs, 250);"],
  [
    "loads the tap's hook",
    /let transportToClientClosed = false;/,
    `$&
  const hook = process.env.CONNECTOR_EVALS_MCP_HOOK;
  if (hook) process.getBuiltinModule("module").createRequire(hook)(hook).attach(transportToClient, transportToServer);`,
  ],
];

const folder = process.argv[2];
const files = readdirSync(folder).filter((name) => name.endsWith(".js"));
for (const [purpose, pattern, replacement] of PATCHES) {
  const found = files.map((name) => join(folder, name)).filter((file) => pattern.test(readFileSync(file, "utf8")));
  if (found.length === 0) {
    console.error(`This version of mcp-remote cannot be patched so that it ${purpose}.`);
    console.error("Choose another in client_versions, or remove that key.");
    process.exit(1);
  }
  for (const file of found) writeFileSync(file, readFileSync(file, "utf8").replace(pattern, replacement));
}
