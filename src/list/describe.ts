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
  const text = <Row>(head: string, entry: (row: Row) => string | undefined): Column<Row> => ({
    head,
    align: "left",
    entry,
  });
  const lacking = [...apps, ...tasks, ...configs].some((row) => row.missing.length > 0);
  return [
    ...section("Apps", apps, [
      text("App", (app) => app.name),
      ...connectors.map((name) =>
        text<(typeof apps)[number]>(name, (app) => (app.connectors.includes(name) ? "yes" : "")),
      ),
      { head: "Tasks", entry: ({ name }) => String(tasks.filter((task) => task.apps.includes(name)).length) },
      missing,
    ]),
    ...section("Tasks", tasks, [
      text("Task", (task) => task.name),
      text("Apps", (task) => task.apps.join(", ") || "none"),
      text("Only for", (task) => task.connectors?.join(", ")),
      missing,
    ]),
    ...section("Configs", configs, [
      text("Config", (config) => config.file),
      text("Arms", (config) => config.arms.join(", ")),
      text("Agents", (config) => config.agents.join(", ")),
      { head: "Trials", entry: (config) => String(config.trials) },
      missing,
    ]),
    lacking ? ["Put the variables that you need in .env."] : [],
    apps.length === 0 ? ["The project has no app. Add one with `connector-evals add app`."] : [],
  ];
}
