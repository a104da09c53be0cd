import { randomBytes, randomInt } from "node:crypto";

export function opaqueId(prefix: string): string {
  return `${prefix}${randomBytes(6).toString("hex")}`;
}

export function pick<Item>(items: readonly Item[]): Item {
  return items[randomInt(items.length)] as Item;
}

export function shuffled<Item>(items: readonly Item[]): Item[] {
  const rest = [...items];
  return items.flatMap(() => rest.splice(randomInt(rest.length), 1));
}
