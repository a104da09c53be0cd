import { readFileSync } from "node:fs";
import { execa } from "execa";
import glob from "fast-glob";
import { expect, test } from "vitest";
import { packagePath } from "../../src/base/package.ts";
import { HARNESSES } from "../../src/harnesses/harnesses.ts";
import { installHarbor } from "../../src/toolbox/harbor.ts";

test("only a harness's own modules, the list and the example name it in code", async () => {
  const names = [...HARNESSES.keys()].map((name) => name.replaceAll("-", "[-_]?")).join("|");
  const mayName = new RegExp(`/harnesses/(${names}|harnesses|example)\\.(ts|py)$`);
  // Comments and help texts may give examples.
  const isProse = /^\s*(\/\/|\/?\*|#|""")|".* such as .*"/;
  const files = await glob("src/**/*.{ts,py,sh}", { cwd: packagePath(".") });
  const naming = files.flatMap((file) =>
    readFileSync(packagePath(file), "utf8")
      .split("\n")
      .filter((line) => new RegExp(names, "i").test(line) && !isProse.test(line))
      .map((line) => ({ file, line })),
  );
  expect(naming.filter(({ file }) => !mayName.test(file))).toEqual([]);
  expect(naming.map(({ file }) => file)).toContain("src/harnesses/codex.ts");
});

test("each adapter declares the private names that it uses, and Harbor has them", async () => {
  const { python } = await installHarbor({ say: () => {} });
  const code = `import json, sys
from pathlib import Path
from harbor.utils.import_path import import_class
for path in sys.argv[1:]:
    adapter = import_class(f"connector_evals_bridge.harnesses.{path}")
    harbors = adapter.__bases__[-1](logs_dir=Path())
    missing = [name for name in adapter.PRIVATE_NAMES if not hasattr(harbors, name)]
    print(json.dumps([harbors.name(), sys.modules[adapter.__module__].__file__, adapter.PRIVATE_NAMES, missing]))`;
  const env = { PYTHONPATH: packagePath("src/harbor"), CONNECTOR_EVALS_SERVER_START_SECONDS: "60" };
  const adapters = [...HARNESSES.values()].map(({ adapter }) => adapter);
  const { stdout } = await execa(python, ["-B", "-c", code, ...adapters], { env, lines: true });
  const found = stdout.map((line) => JSON.parse(line));
  expect(found.map(([name]) => name)).toEqual([...HARNESSES.keys()]);
  for (const [name, file, declared, missing] of found) {
    expect(new Set(readFileSync(file, "utf8").match(/\b_[a-z]\w*/gi)), name).toEqual(new Set(declared));
    expect(missing, name).toEqual([]);
  }
});
