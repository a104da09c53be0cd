import { resolve } from "node:path";
import { counted } from "../base/strings.ts";
import { shown } from "../base/text.ts";
import { SCHEMA_DIR } from "../scaffold/editor.ts";
import { FIRST_CONFIG, initProject } from "../scaffold/init.ts";
import { asWord, printNext } from "./next.ts";

export function initAction(dir: string): void {
  const root = resolve(dir);
  const { written, kept } = initProject(root);
  const others = kept.filter((path) => !path.startsWith(SCHEMA_DIR)).length;
  console.log(`Wrote ${counted(written.length, "file")} in ${root}.`);
  if (others > 0) console.log(`Kept ${counted(others, "file")} that the folder had already.`);
  if (root !== process.cwd()) console.log(`\nGo there:\n  cd ${asWord(shown(root))}`);
  printNext("Run the demo, which needs no key", `run ${FIRST_CONFIG}`, root);
  printNext("Add your own app", "add app NAME --mcp-url URL --token-env VARIABLE", root);
}
