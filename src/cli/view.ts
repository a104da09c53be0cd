import { spawn } from "node:child_process";
import { pathToFileURL } from "node:url";
import type { Command } from "commander";

export function addViewCommand(program: Command): void {
  program
    .command("view")
    .description("Open a run's HTML report in a browser, and print its path")
    .argument("[dir]", "a run, a Harbor job, or a folder of either (default: the latest run under jobs/)")
    .addHelpText("after", "\nExamples:\n  connector-evals view\n  connector-evals view jobs/my-run")
    .action(async (dir?: string): Promise<void> => {
      const { currentPage, latestRun } = await import("../report/view.ts");
      const file = await currentPage(dir ?? latestRun(process.cwd()));
      process.stdout.write(`${file}\n`);
      openInBrowser(pathToFileURL(file).href);
    });
}

function openInBrowser(url: string): void {
  const { BROWSER, DISPLAY, WAYLAND_DISPLAY } = process.env;
  // With no desktop, xdg-open would start a text browser that no one can see.
  const opener = BROWSER || (process.platform === "darwin" ? "open" : (DISPLAY || WAYLAND_DISPLAY) && "xdg-open");
  const decline = (): void => void process.stderr.write("No browser was found here. Open that file in one.\n");
  if (opener) spawn(opener, [url], { stdio: "ignore", detached: true }).on("error", decline).unref();
  else decline();
}
