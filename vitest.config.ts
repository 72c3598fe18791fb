import { defineConfig } from "vitest/config";

const onHost = (version: 1 | 2 | "fake", include = ["test/host/**/*.test.ts", "test/harness.test.ts"]) => ({
  test: {
    name: version === "fake" ? version : `opencode${version}`,
    include,
    env: { SQUAD_HOST: String(version) },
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
