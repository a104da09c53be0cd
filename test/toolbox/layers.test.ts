import { execa } from "execa";
import { expect, test } from "vitest";
import { InputError } from "../../src/base/errors.ts";
import { appSchema } from "../../src/project/app-schema.ts";
import { QUICK_NODE } from "../../src/sandboxes/path.ts";
import { installHarbor } from "../../src/toolbox/harbor.ts";
import { appLayer, layerFiles, packagesLayer } from "../../src/toolbox/layers.ts";
import { tempProject } from "../support/project.ts";
import { localSandbox } from "../support/sandbox.ts";

function app(install, files = {}) {
  const source = { file: "apps/base/app.yaml", lineOf: () => 7 };
  return { name: "base", settings: appSchema.parse({ install }), settingsDir: tempProject(files).dir, source };
}

test("an app has a layer of its own only if it installs something", () => {
  expect(appLayer(app({}))).toBeUndefined();
  const layer = appLayer(app({ npm: ["a@1.0.0"], files: { tool: "tool.sh" } }, { "tool.sh": "true" }));
  expect(layerFiles([layer]).map(({ path }) => path)).toEqual(["layers/app-base/npm.txt", "layers/app-base/bin/tool"]);
});

test("a command with no file is refused at its line", () => {
  expect(() => appLayer(app({ files: { tool: "missing.sh" } }))).toThrow('apps/base/app.yaml:7: the command "tool"');
});

test("commands from conda-forge, npm and PyPI run in the sandbox", async () => {
  const install = { conda: ["zstd=1.5.7"], npm: ["semver@7.6.3"], pip: ["tabulate==0.9.0"] };
  const { sh } = await localSandbox({ layers: [packagesLayer("test-packages", install)] });
  const output = await sh("toolbox=/opt/connector-evals/toolbox; $toolbox/test-packages/bin/zstd -qV; semver v1.2.3");
  expect(output).toBe("1.5.7\n1.2.3");
  expect(await sh("echo a b | tabulate -f plain")).toBe("a  b");
});

test("the base layer's programs are compiled, and its launchers leave the environment alone", async () => {
  const { sh } = await localSandbox();
  const uncompiled = `import os, sys, rewardkit.__main__, litellm
files = [vars(module).get("__cached__") for module in list(sys.modules.values())]
print([file for file in files if file and not os.path.exists(file)])`;
  expect(await sh(`LITELLM_LOCAL_MODEL_COST_MAP=True python -c '${uncompiled}'`)).toBe("[]");
  expect(await sh("mcpc --version")).toBe("0.2.6");
  const print = `${QUICK_NODE} -p 'process.env["a.b"]'`;
  expect(await sh(`echo echo noise >/tmp/noise; env a.b=kept BASH_ENV=/tmp/noise ${print}`)).toBe("kept");
});

test("mcp-remote loads what NODE_OPTIONS requires", async () => {
  const { sh } = await localSandbox();
  const hook = `echo 'console.log("hooked")' >/tmp/hook.cjs`;
  expect(await sh(`${hook}; NODE_OPTIONS=--require=/tmp/hook.cjs mcp-remote --version`)).toMatch(/^hooked\n.*0\.18\.3/);
});

test("a changed definition is installed afresh", async () => {
  for (const word of ["old", "new"]) {
    const layer = { name: "test-change", files: [{ path: "bin/word", content: `echo ${word}` }] };
    expect(await (await localSandbox({ layers: [layer] })).sh("word")).toBe(word);
  }
});

test("a version that does not exist is a mistake in the input, with the installer's words", async () => {
  const failure = localSandbox({ layers: [packagesLayer("test-missing", { npm: ["semver@999.0.0"] })] });
  await expect(failure).rejects.toThrow(InputError);
  await expect(failure).rejects.toThrow(/Could not install test-missing.*semver@999/s);
});

test("Harbor is installed at the pinned version", async () => {
  const { python } = await installHarbor({ say: () => {} });
  const { stdout } = await execa(python, ["-c", "import importlib.metadata as m; print(m.version('harbor'))"]);
  expect(stdout).toBe("0.25.0");
});
