import { randomBytes } from "node:crypto";
import { chmodSync, existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { tempDir, tempProject } from "../support/project.ts";
import { localSandbox } from "../support/sandbox.ts";

test("files of any name and content come back as they were written", async () => {
  const { writeFiles, downloadFile } = await localSandbox();
  const target = join(tempDir(), "new/copy");
  const names = fc.string({ unit: "grapheme", maxLength: 12 }).filter((name) => !/[/\0]/.test(name));
  const roundTrip = fc.asyncProperty(names, fc.uint8Array(), async (name, bytes) => {
    const path = `/new/?%:${name}`;
    await writeFiles([{ path, content: Buffer.from(bytes) }]);
    await downloadFile(path, target);
    expect(readFileSync(target)).toEqual(Buffer.from(bytes));
  });
  await fc.assert(roundTrip, { seed: 1, numRuns: 30 });
});

test("folders and large files go in and out whole, and programs stay executable", async () => {
  const { sh, uploadDir, uploadFile, downloadDir } = await localSandbox();
  const large = randomBytes(30_000_000);
  const source = tempProject({ "run.sh": "echo ran", "deep/.large": large, "@odd name": "odd" });
  chmodSync(join(source.dir, "run.sh"), 0o755);
  await uploadDir(source.dir, "/a/b");
  await uploadDir(tempDir(), "/a/b/empty");
  await uploadFile(join(source.dir, "run.sh"), "/a/b/c/again.sh");
  expect(await sh("/a/b/run.sh; /a/b/c/again.sh")).toBe("ran\nran");
  const target = tempProject();
  await downloadDir("/a/b", target.dir);
  expect(target.glob("**")).toEqual(["@odd name", "c/again.sh", "deep/.large", "run.sh"]);
  expect(readFileSync(join(target.dir, "deep/.large")).equals(large)).toBe(true);
});

test("a download takes no link, pipe or setuid bit, and touches nothing outside its target", async () => {
  const { sh, downloadDir, downloadFile } = await localSandbox();
  const host = tempProject({ "outside/.env": "private" });
  const target = join(host.dir, "target");
  await sh(`cd /logs; ln -s ${host.dir}/outside dir; ln -s ${host.dir}/outside/.env env; ln -s ../outside up
    mkfifo pipe; echo x >plain; ln plain hard; chmod 6777 plain`);
  await downloadDir("/logs", target);
  await sh("cd /logs; rm dir; mkdir dir; echo overwritten >dir/.env");
  await downloadDir("/logs", target);
  expect(host.glob("**")).toEqual(["outside/.env", "target/dir/.env", "target/hard", "target/plain"]);
  expect(host.read("outside/.env")).toBe("private");
  expect(statSync(join(target, "plain")).mode & 0o7022).toBe(0);
  await expect(downloadFile("/logs/env", join(target, "env"))).rejects.toThrow("ENOENT");
  await expect(downloadFile("/logs/pipe", join(target, "pipe"))).rejects.toThrow("not a file");
  expect(existsSync(join(target, "env"))).toBe(false);
});

test("a transfer that fails says why, and the sandbox goes on", async () => {
  const { sh, downloadDir, uploadDir, uploadFile } = await localSandbox();
  const source = tempProject({ large: randomBytes(5_000_000) });
  await expect(downloadDir("/missing", tempDir())).rejects.toThrow("/missing");
  await expect(uploadDir(source.dir, "/opt/connector-evals/runtime")).rejects.toThrow("Read-only");
  await expect(uploadFile(join(source.dir, "large"), "/opt/connector-evals/runtime/x")).rejects.toThrow("read-only");
  await expect(uploadFile(source.dir, "/tmp/x")).rejects.toThrow("EISDIR");
  expect(await sh("echo alive")).toBe("alive");
});

test("an empty folder comes back, although its archive ends before its stream does", async () => {
  const { sh, downloadDir } = await localSandbox();
  const target = join(tempDir(), "empty");
  await sh("mkdir /empty");
  await downloadDir("/empty", target);
  expect(statSync(target).isDirectory()).toBe(true);
});
