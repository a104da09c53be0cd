import { type FileContent, hashFiles } from "../base/files.ts";

/** What an agent starts with. It may be a task's data, in which every byte matters. */
const DATA = /^(environment|files)\/|^steps\/[^/]+\/workdir\//;
const LEFT_BY_TOOLS =
  /(^|\/)\.(idea|vscode|zed|history)\/|\.(py[co]|coverage|iml|tsbuildinfo)$|\.(py|sh|md|toml)\.(orig|rej|bak)$/;
const SOURCE = /\.(py|[cm]?[jt]s|toml|ya?ml|json|md)$/;
/** A check may compare with these, byte for byte. */
const EXPECTED = /^(steps\/[^/]+\/)?(tests|solution)\/.*\.(json|ya?ml|md)$/;

/** A hash of files that neither an editor nor a checkout with Windows line ends changes. */
export function hashSources(files: FileContent[]): string {
  return hashFiles(
    withoutLeftovers(files).flatMap((file) => {
      if (DATA.test(file.path)) return [file];
      if (!SOURCE.test(file.path) || EXPECTED.test(file.path) || !file.content.includes("\r\n")) return [file];
      const bytes = Buffer.from(file.content).toString("latin1").replaceAll("\r\n", "\n");
      return [{ ...file, content: Buffer.from(bytes, "latin1") }];
    }),
  );
}

export function withoutLeftovers(files: FileContent[]): FileContent[] {
  return files.filter(({ path }) => DATA.test(path) || !LEFT_BY_TOOLS.test(path));
}
