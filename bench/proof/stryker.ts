/** The proof beside Stryker, on the same changed lines of each good JavaScript change. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { diffLines } from "diff";
import { run } from "../../test/cli.ts";
import { printTable, spread } from "../table.ts";
import { changesOf } from "./changes.ts";
import { inFolder, MODULES, proved, write } from "./judges.ts";
import { chosenProjects } from "./projects.ts";
import { installTools } from "./releases.ts";
import { type Change, changed } from "./spoil.ts";

/** A run that is stopped counts with this time, which favours Stryker. */
const MAX_SECONDS = 20;

function changedRanges(change: Change): string[] {
  return changed("JavaScript", "code", change).flatMap((path) => {
    let line = 1;
    return diffLines(change.before[path] ?? "", change.after[path]).flatMap(({ added, removed, count }) => {
      if (!removed) line += count;
      return added ? `${path}:${line - count}-${line - 1}` : [];
    });
  });
}

/** With its runner for TAP, which runs only the test files that reach a mutant, and one at a time as the proof does. */
const mutated = (change: Change): Promise<{ seconds: number; surviving?: string[] } | undefined> =>
  inFolder(change.after, async (options) => {
    const config = {
      testRunner: "tap",
      plugins: [join(MODULES, "@stryker-mutator/tap-runner/dist/src/index.js")],
      tap: { testFiles: ["test/*.js"] },
      mutate: changedRanges(change),
      concurrency: 1,
      // The packages are plain JavaScript, and Stryker cannot load the TypeScript of this checkout.
      tsconfigFile: "none",
      reporters: ["json"],
    };
    write(options.cwd, { "stryker.conf.json": JSON.stringify(config) });
    const start = performance.now();
    const { code, text } = await run("timeout", ["--signal=KILL", String(MAX_SECONDS), "stryker", "run"], options);
    const seconds = (performance.now() - start) / 1000;
    if (seconds >= MAX_SECONDS) return { seconds };
    if (code !== 0) return void console.error(`Stryker failed: ${text}`);
    const { files } = JSON.parse(readFileSync(join(options.cwd, "reports/mutation/mutation.json"), "utf8"));
    const lines = Object.keys(files).flatMap((path) =>
      files[path].mutants
        .filter(({ status }) => ["Survived", "NoCoverage"].includes(status))
        .map(({ location }) => `${path}:${location.start.line}`),
    );
    return { seconds, surviving: [...new Set<string>(lines)] };
  });

export async function stryker() {
  installTools();
  const pairs = [];
  for (const project of chosenProjects().filter(({ language }) => language === "JavaScript"))
    for await (const change of changesOf(project)) {
      if (change.flaw || changedRanges(change).length === 0) continue;
      const theirs = await mutated(change);
      if (!theirs) continue;
      pairs.push({ change: change.title, ours: await proved(change), theirs });
      console.error(JSON.stringify(pairs.at(-1)));
    }
  const ended = pairs.filter(({ theirs }) => theirs.surviving);
  const count = (linesOf: (pair) => string[]) => ended.flatMap(linesOf).length;
  printTable(
    "Proof beside Stryker",
    ["", ""],
    [
      ["Changes", pairs.length],
      ["Proof, runs of the check", spread(pairs.map(({ ours }) => ours.runs))],
      ["Proof, seconds", spread(pairs.map(({ ours }) => ours.seconds))],
      ["Stryker, seconds", spread(pairs.map(({ theirs }) => theirs.seconds))],
      [
        "Proof's time in % of Stryker's",
        spread(pairs.map(({ ours, theirs }) => (100 * ours.seconds) / theirs.seconds)),
      ],
      [`Changes that Stryker ended within ${MAX_SECONDS} s`, ended.length],
      ["In those, lines with a surviving mutant", count(({ theirs }) => theirs.surviving)],
      [
        "Of them, named by proof",
        count(({ ours, theirs }) => theirs.surviving.filter((at) => ours.unnoticed.includes(at))),
      ],
      ["Lines that proof named in all", count(({ ours }) => ours.unnoticed)],
    ],
  );
}
