import { expect, test } from "vitest";
import { MCP_CONFIG_FILE } from "../../src/guest/layout.ts";
import { cell, server, startTrial } from "../guest/support.ts";

test("mcpc waits for a server that takes 35 s to start", async () => {
  const slow = server({ command: "bash", args: ["-c", "sleep 35; exec node /fixtures/server.cjs"] });
  const { sh } = await startTrial({ cells: [cell({ connector: "mcpc", commands: ["mcpc"], clientServers: [slow] })] });
  expect(await sh(`mcpc connect ${MCP_CONFIG_FILE}:shop @shop`)).toMatchObject({ code: 0 });
  const { stdout } = await sh("mcpc --json @shop tools-call count");
  expect(JSON.parse(stdout).content).toEqual([{ type: "text", text: "1" }]);
});
