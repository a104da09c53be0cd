import { defineConfig } from "vitest/config";

// Trials start real sandboxes, and the first one installs the toolbox.
const patience = { testTimeout: 300_000, hookTimeout: 600_000 };

export default defineConfig({
  test: {
    maxWorkers: 2,
    projects: [
      {
        test: {
          name: "main",
          include: ["test/**/*.test.ts"],
          exclude: ["test/long/**", "test/docker/**"],
          ...patience,
        },
      },
      { test: { name: "long", include: ["test/long/**/*.test.ts"], ...patience, testTimeout: 1_200_000 } },
      {
        test: {
          name: "docker",
          include: ["test/docker/**/*.test.ts"],
          globalSetup: "test/docker/announce.ts",
          // Each test compares the engine's containers before and after.
          fileParallelism: false,
          sequence: { groupOrder: 1 },
          ...patience,
          testTimeout: 1_800_000,
        },
      },
    ],
  },
});
