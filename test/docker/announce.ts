import { engineFault } from "../../src/sandboxes/docker/engine.ts";

export default async function announce({ provide }) {
  const fault = await engineFault();
  provide("hasEngine", fault === undefined);
  if (fault !== undefined) console.log(`The Docker tests are skipped, since no engine answers: ${fault}`);
}
