import { cpSync, mkdtempSync, readFileSync, realpathSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import glob from "fast-glob";
import { mapValues } from "../base/collections.ts";
import { sizeOf } from "../base/read.ts";
import { removeFolder } from "../base/staging.ts";
import type { TrialGateway } from "../gateway/gateway.ts";
import type { Sandbox } from "../guest/sandbox.ts";
import type { Started } from "../sandboxes/sandboxes.ts";
import { replaceInText } from "../secrets/replacer.ts";

/** An agent's settings are far smaller. */
const SEARCHED_BYTES = 2 ** 20;

/** The same sandbox, into which commands, variables and files go with placeholders for the models' keys. */
export function withoutKeys(started: Started, gateway: TrialGateway | undefined, staging: string): Started {
  const { sandbox: inner } = started;
  const hide = gateway?.hideKeys(started.sidecars?.hosts ?? []);
  // Without our daemon there is no gateway to put the keys back.
  if (inner === undefined || hide === undefined) return started;
  const inText = (text: string): string => replaceInText(hide, text);
  const inBytes = (bytes: Buffer): Buffer => Buffer.from(hide.bytes(bytes.toString("latin1")), "latin1");

  async function upload(way: "uploadFile" | "uploadDir", source: string, target: string): Promise<void> {
    const paths = way === "uploadDir" ? glob.sync("**", { cwd: source, dot: true, followSymbolicLinks: false }) : [""];
    const changed = paths.flatMap((path) => {
      if ((sizeOf(join(source, path)) ?? Number.POSITIVE_INFINITY) > SEARCHED_BYTES) return [];
      const before = readFileSync(join(source, path));
      const content = inBytes(before);
      return content.equals(before) ? [] : [{ path, content }];
    });
    if (changed.length === 0) return inner?.[way](source, target);
    const folder = mkdtempSync(join(staging, "upload-"));
    const copy = join(folder, basename(source));
    try {
      cpSync(realpathSync(source), copy, { recursive: true, verbatimSymlinks: true });
      for (const { path, content } of changed) {
        const { mode } = statSync(join(copy, path));
        rmSync(join(copy, path));
        writeFileSync(join(copy, path), content, { mode });
      }
      await inner?.[way](copy, target);
    } finally {
      removeFolder(folder);
    }
  }

  const sandbox: Sandbox = {
    ...inner,
    exec: (request) =>
      inner.exec({ ...request, command: inText(request.command), env: mapValues(request.env ?? {}, inText) }),
    uploadFile: (source, target) => upload("uploadFile", source, target),
    uploadDir: (source, target) => upload("uploadDir", source, target),
  };
  return { ...started, sandbox, shell: sandbox };
}
