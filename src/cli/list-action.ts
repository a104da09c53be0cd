import { throwIfAny } from "../base/errors.ts";
import { describeInventory } from "../list/describe.ts";
import { takeInventory } from "../list/inventory.ts";
import { requireRoot } from "../project/root.ts";
import { renderBlocks } from "./output.ts";

export function listAction({ envFile, json }: { envFile?: string; json?: boolean }): void {
  const { inventory, problems } = takeInventory(requireRoot(), envFile);
  console.log(json ? JSON.stringify(inventory, null, 2) : renderBlocks(describeInventory(inventory)));
  throwIfAny(problems);
}
