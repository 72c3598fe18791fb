import { defineConfig } from "vitest/config";

const onHost = (version: 1 | 2 | "fake", include = ["test/host/**/*.test.ts", "test/harness.test.ts"]) => ({
  test: {
    name: version === "fake" ? version : `opencode${version}`,
    include,
    // Without its optimizing compiler, the Bun of a short-lived host takes a fifth less CPU time.
    env: { SQUAD_HOST: String(version), BUN_JSC_useDFGJIT: "0" },
    setupFiles: ["test/harness/index.ts"],
    // A worker keeps its modules, and with them its running host, from one file to the next.
    isolate: false,
    maxConcurrency: 3,
    testTimeout: 90_000,
    hookTimeout: 45_000,
  },
});

export default defineConfig({
  test: {
    maxWorkers: 2,
    projects: [
      { test: { name: "unit", include: ["test/unit/**/*.test.ts"], testTimeout: 20_000 } },
      onHost("fake", ["test/squad/**/*.test.ts"]),
      onHost(1),
      onHost(2),
    ],
  },
});
