import { defineConfig } from "vitest/config";

// Where no test leaves the machine, each node that one starts is spared the loading of certificates.
const OFFLINE = { NODE_EXTRA_CA_CERTS: "" };
// Without its optimizing compiler, the Bun of a short-lived host takes a fifth less CPU time.
const SHORT_LIVED = { BUN_JSC_useDFGJIT: "0" };

const onHost = (version: 1 | 2 | "fake", include = ["test/host/**/*.test.ts", "test/harness.test.ts"]) => ({
  test: {
    name: version === "fake" ? version : `opencode${version}`,
    include,
    env: { SQUAD_HOST: String(version), ...(version === "fake" ? OFFLINE : SHORT_LIVED) },
    setupFiles: ["test/harness/index.ts"],
    // A worker keeps its modules, and with them its running host, from one file to the next.
    isolate: false,
    maxConcurrency: 2,
    testTimeout: 90_000,
    hookTimeout: 45_000,
  },
});

export default defineConfig({
  test: {
    // One more than two cores, since some tests mostly wait.
    maxWorkers: 3,
    projects: [
      {
        test: {
          name: "unit",
          include: ["test/unit/**/*.test.ts"],
          env: OFFLINE,
          isolate: false,
          unstubEnvs: true,
          testTimeout: 20_000,
        },
      },
      onHost("fake", ["test/squad/**/*.test.ts"]),
      onHost(1),
      onHost(2),
    ],
  },
});
