// Usage: node conformance-trial.mjs CLI URL, in a project's folder. The conformance suite starts it for a scenario.
import { execFileSync } from "node:child_process";
import { appendFileSync, writeFileSync } from "node:fs";

const [cli, url] = process.argv.slice(2);
const { MCP_CONFORMANCE_SCENARIO: scenario, MCP_CONFORMANCE_CONTEXT: context = "{}", REVISION: revision } = process.env;
const told = JSON.stringify({ scenario, revision, context: JSON.parse(context) });
writeFileSync("apps/shop/mcp/cell.yaml", JSON.stringify({ mcp_servers: [{ name: "shop", url }] }));
appendFileSync("apps/shop/client/setup.sh", `cat > /tmp/scenario.json <<'END'\n${told}\nEND\n`);
execFileSync(process.execPath, [cli, "run", "configs/study.yaml", "-e", "local"], { stdio: "inherit" });
