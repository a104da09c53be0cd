import { throwIfAny } from "../base/errors.ts";
import { suggest } from "../base/suggest.ts";
import type { Bridge } from "../harbor/bridge.ts";
import type { AgentFinding } from "../harbor/protocol.ts";
import type { PreparedAgent } from "../prepare/agents.ts";
import { isReferenceAgent } from "../project/flags.ts";
import type { Study } from "../project/study.ts";

/** Throws with what Harbor refuses in the agents. Resolves to them, with the model servers and keys that Harbor would use. */
export async function checkAgents(bridge: Bridge, study: Study, agents: PreparedAgent[]): Promise<PreparedAgent[]> {
  const findings = await Promise.all(
    agents.map(({ config }) => (isReferenceAgent(config) ? {} : bridge.call("checkAgent", { agent: config }))),
  );
  throwIfAny(
    findings.flatMap(({ known_names, refusal }: AgentFinding, index) => {
      const { name, import_path } = study.config.agents[index] ?? {};
      const message = known_names
        ? `there is no agent "${name}". ${suggest(name ?? "", known_names)}`
        : refusal && `${name ?? import_path} cannot run: ${refusal}`;
      return message ? { ...study.placeOf(["agents", index]), message } : [];
    }),
  );
  return agents.map((agent, index) => {
    const finding: AgentFinding = findings[index] ?? {};
    const harnessWithoutServer = agent.layer !== undefined && agent.modelUrls.length === 0;
    const endpoint = finding.endpoint ?? (harnessWithoutServer ? finding.usual_endpoint : undefined);
    const modelUrls = endpoint ? [endpoint, ...(agent.loginUrls ?? [])] : agent.modelUrls;
    return { ...agent, modelUrls, keyNames: finding.key_names };
  });
}
