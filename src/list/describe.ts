import { type Column, type Section, section } from "../report/sections/section.ts";
import type { Inventory } from "./inventory.ts";

const USUAL_ORDER = ["mcp", "cli", "skill", "mcpc"];

const missing: Column<{ missing: string[] }> = {
  head: "Not set",
  align: "left",
  entry: (row) => ({ text: row.missing.join(", "), tone: "warning" }),
};

export function describeInventory({ apps, tasks, configs }: Inventory): (string[] | Section)[] {
  const connectors = [...new Set([...USUAL_ORDER, ...apps.flatMap((app) => app.connectors).sort()])];
  const lacking = [...apps, ...tasks, ...configs].some((row) => row.missing.length > 0);
  return [
    ...section("Apps", apps, [
      { head: "App", align: "left", entry: (app) => app.name },
      ...connectors.map(connectorColumn),
      { head: "Tasks", entry: ({ name }) => String(tasks.filter((task) => task.apps.includes(name)).length) },
      missing,
    ]),
    ...section("Tasks", tasks, [
      { head: "Task", align: "left", entry: (task) => task.name },
      { head: "Apps", align: "left", entry: (task) => task.apps.join(", ") || "none" },
      { head: "Only for", align: "left", entry: (task) => task.connectors?.join(", ") },
      missing,
    ]),
    ...section("Configs", configs, [
      { head: "Config", align: "left", entry: (config) => config.file },
      { head: "Arms", align: "left", entry: (config) => config.arms.join(", ") },
      { head: "Agents", align: "left", entry: (config) => config.agents.join(", ") },
      { head: "Trials", entry: (config) => String(config.trials) },
      missing,
    ]),
    lacking ? ["Put the variables that you need in .env."] : [],
    apps.length === 0 ? ["The project has no app. Add one with `connector-evals add app`."] : [],
  ];
}

function connectorColumn(name: string): Column<{ connectors: string[] }> {
  return { head: name, align: "left", entry: (app) => (app.connectors.includes(name) ? "yes" : "") };
}
