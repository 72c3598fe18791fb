// Time and memory at the usual size and at ten times that, without a host.
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";
import { removeFolder, tempFolder } from "../test/harness/sandbox.ts";
import { figure, printTable } from "./table.ts";

const CASES: [name: string, usual: number, unit: string, steps: Record<string, string>][] = [
  ["stages", 5, "stages", { measure: "A job's journal and boards" }],
  ["journal", 1000, "events", { measure: "Open a journal and render it" }],
  ["jobs", 20, "jobs", { measure: "List the jobs" }],
  [
    "files",
    10_000,
    "files",
    {
      snapshot: "The first snapshot, once per worktree",
      shell: "Record a shell command",
      edit: "Gate and record an edit",
    },
  ],
  ["diff", 500_000, "bytes", { measure: "Record a diff and brief a reviewer" }],
];

export function growth() {
  // Bundled, since a loader's own memory would drown the figure.
  const outfile = `${tempFolder("case")}/case.mjs`;
  const banner = { js: 'import { createRequire } from "node:module"; const require = createRequire(import.meta.url);' };
  buildSync({
    entryPoints: [fileURLToPath(new URL("growth-case.ts", import.meta.url))],
    outfile,
    banner,
    bundle: true,
    format: "esm",
    platform: "node",
    mainFields: ["module", "main"],
  });

  const rows = CASES.flatMap(([name, usual, unit, steps]) => {
    const [small, large] = [usual, usual * 10].map((size) => {
      const cwd = tempFolder("growth");
      const run = (step: string) =>
        JSON.parse(
          execFileSync(process.execPath, [outfile, name, `${size}`, step], {
            cwd,
            env: { ...process.env, XDG_STATE_HOME: cwd },
            encoding: "utf8",
          }),
        );
      run("prepare");
      const results = Object.keys(steps).map(run);
      removeFolder(cwd);
      return results;
    });
    const cell = ({ ms, mib }) => `${figure(ms)} ms, ${figure(mib)} MiB`;
    return Object.values(steps).map((title, index) => [
      title,
      `${figure(usual)} ${unit}`,
      cell(small[index]),
      cell(large[index]),
      large[index].ms / small[index].ms,
    ]);
  });
  printTable("Growth", ["", "Usual size", "At that size", "At ten times", "Times the time"], rows);
}
