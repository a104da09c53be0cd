import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { deflateSync, gzipSync } from "node:zlib";
import { zipSync } from "fflate";
import { Header } from "tar";
import { expect, onTestFinished, test } from "vitest";
import { writeFiles } from "../../src/base/files.ts";
import { scrubFolder } from "../../src/secrets/scrub.ts";

const SECRET = "Zq81LmXw4Rt7Yb2Nc5Vd9Kf3";

async function scrub(files: Record<string, string | Buffer>, prepare = (_: string) => {}) {
  const dir = mkdtempSync(join(tmpdir(), "scrub-"));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  const [source, target] = [join(dir, "in"), join(dir, "out")];
  writeFiles(
    source,
    Object.entries(files).map(([path, content]) => ({ path, content })),
  );
  prepare(source);
  const { withheld } = await scrubFolder(source, target, { values: [SECRET], prefixes: [] });
  return {
    withheld,
    names: readdirSync(target, { recursive: true }).sort(),
    read: (path: string) => readFileSync(join(target, path)),
  };
}

const zip = (content: Buffer) => Buffer.from(zipSync({ first: Buffer.from("a"), inner: content }));

function tar(content: Buffer) {
  const entry = (path: string, body: Buffer) => {
    const header = new Header({ path, size: body.length, type: "File", mode: 0o644 });
    header.encode();
    return [header.block, body, Buffer.alloc(-body.length & 511)];
  };
  return Buffer.concat([
    ...entry("empty", Buffer.alloc(0)),
    ...entry("inner", content),
    ...entry("last", Buffer.from("z")),
    Buffer.alloc(1024),
  ]);
}

test.each([1, 50_000])("JSON with %d secrets stays valid", async (count) => {
  const { read } = await scrub({ "a/b.json": JSON.stringify(Array(count).fill(`é ${SECRET}`)) });
  expect(JSON.parse(String(read("a/b.json")))).toEqual(Array(count).fill("é [REDACTED]"));
});

test("a binary file is masked at the same length", async () => {
  const { read } = await scrub({ bin: Buffer.from(`\0\xff${SECRET}\xfe`, "latin1") });
  expect(read("bin").toString("latin1")).toBe(`\0\xff${"*".repeat(SECRET.length)}\xfe`);
});

test.each([
  ["gzip", [gzipSync]],
  ["zlib", [deflateSync]],
  ["zip", [zip]],
  ["tar", [tar]],
  ["tar.gz", [tar, gzipSync]],
  ["zip in a tar.gz", [zip, tar, gzipSync]],
  ["tar.gz in a zip in a zip", [tar, gzipSync, zip, zip]],
])("a %s with a secret is withheld and named, and a clean one is copied", async (_, layers) => {
  const pack = (text: string) =>
    layers.reduce((content, layer) => layer(content), Buffer.from("filler ".repeat(40_000) + text));
  const clean = pack("nothing");
  const { withheld, read, names } = await scrub({ "d/bad": pack(SECRET), good: clean });
  expect([withheld, names]).toEqual([["d/bad"], ["d", "good"]]);
  expect(read("good").equals(clean)).toBe(true);
});

test("an archive that cannot be read to its end is withheld", async () => {
  const text = Buffer.from("nothing ".repeat(200));
  const { withheld } = await scrub({
    cut: gzipSync(text).subarray(0, 20),
    cutTar: tar(text).subarray(0, 1500),
    cutZip: zip(text).subarray(0, 40),
    deep: Array(7)
      .fill(0)
      .reduce((content) => gzipSync(content), text),
    xz: Buffer.from("fd377a585a000004", "hex"),
  });
  expect(withheld).toEqual(["cut", "cutTar", "cutZip", "deep", "xz"]);
});

test("a secret in a name is hidden, and no file overwrites another", async () => {
  const { names } = await scrub({ [`${SECRET}/${SECRET}.txt`]: "a", REDACTED: "b" });
  expect(names).toEqual(["2-REDACTED", "2-REDACTED/REDACTED.txt", "REDACTED"]);
});

test("links and special files are left out", async () => {
  const { names } = await scrub({ kept: "a" }, (source) => {
    symlinkSync("kept", join(source, "link"));
    symlinkSync(".", join(source, "loop"));
    execFileSync("mkfifo", [join(source, "pipe")]);
  });
  expect(names).toEqual(["kept"]);
});
