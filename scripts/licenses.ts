import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fg from "fast-glob";
import type { Rolldown } from "tsdown";

/** Writes the licences of the libraries in a bundle to `dist/licenses/<name>.txt`, since the package ships their code. */
export function licenses(name: string): Rolldown.Plugin {
  return {
    name: "licenses",
    generateBundle() {
      const packages = new Set(
        [...this.getModuleIds()].flatMap((id) => id.match(/^.*node_modules\/(@.+?\/)?.+?\//)?.[0] ?? []),
      );
      const notices = [...packages].sort().map((dir) => {
        const manifest = JSON.parse(readFileSync(join(dir, "package.json"), "utf8"));
        const files = fg.sync("{licen[cs]e,notice}*", { cwd: dir, absolute: true, caseSensitiveMatch: false });
        const texts = files.map((file) => readFileSync(file, "utf8"));
        return [`== ${manifest.name} ${manifest.version} (${manifest.license}) ==`, ...texts].join("\n\n");
      });
      mkdirSync("dist/licenses", { recursive: true });
      if (notices.length > 0) writeFileSync(`dist/licenses/${name}.txt`, notices.join("\n\n"));
    },
  };
}
