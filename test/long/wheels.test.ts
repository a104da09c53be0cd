import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { cachePath } from "../../src/base/cache.ts";
import { DEFAULT_CLIENTS } from "../../src/project/client-versions.ts";
import { harborLayer } from "../../src/toolbox/harbor.ts";
import { bootstrap } from "../../src/toolbox/install.ts";
import { baseLayer, PYTHON_PACKAGE } from "../../src/toolbox/layers.ts";

const LINUX = ["x86_64-unknown-linux-gnu", "aarch64-unknown-linux-gnu"];
const INTEL_MAC = "x86_64-apple-darwin";

/** Resolves the layer's pip.txt as its installer would on that platform, and expects a wheel for each package. */
async function expectWheels({ files }, platform) {
  const dir = await bootstrap();
  const target = ["--python-version", PYTHON_PACKAGE.split("=")[1], "--python-platform", platform];
  const compile = (input, ...more) =>
    execa(join(dir, "bin/uv"), ["pip", "compile", "-", "--python", join(dir, "rattler"), ...target, ...more], {
      input,
      env: { UV_CACHE_DIR: cachePath("downloads/uv") },
    });
  const { stdout: pins } = await compile(files.find(({ path }) => path === "pip.txt").content);
  expect(pins).toMatch(/^harbor(-rewardkit)?==/m);
  await compile(pins, "--no-deps", "--only-binary", ":all:");
}

test("the base layer needs no compiler", async () => {
  for (const platform of LINUX) await expectWheels(baseLayer(DEFAULT_CLIENTS), platform);
});

test.each([...LINUX, INTEL_MAC, "aarch64-apple-darwin"])("Harbor needs no compiler on %s", async (platform) => {
  await expectWheels(harborLayer(undefined), platform);
});

test.each(["daytona", "e2b", "modal"])(
  "Harbor for %s needs none on an Intel Mac, which has the fewest wheels",
  async (extra) => {
    await expectWheels(harborLayer(extra), INTEL_MAC);
  },
);
