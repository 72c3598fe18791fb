/** How often the proof catches a spoiled change, and how often it alarms at a good one. */
import { printTable, spread } from "../table.ts";
import { changesOf, type RealChange } from "./changes.ts";
import { fails, passes, proved, type Verdict } from "./judges.ts";
import { chosenProjects, PROJECTS, type Project } from "./projects.ts";
import { installTools } from "./releases.ts";
import { variantsOf, withOld } from "./spoil.ts";

interface Row extends Verdict {
  change: string;
  language: string;
  variant: string;
  group: "spoiled" | "good" | "flawed";
  /** Caught, unless it is good. */
  isFlagged: boolean;
  byExitCode: boolean;
}

async function* rowsOf({ language }: Project, change: RealChange, index: number, withControls: boolean) {
  const { flaw } = change;
  const real = await proved(change, Boolean(flaw));
  const isFlagged = real.alarms.some((alarm) => flaw?.caughtBy.test(alarm) ?? true);
  const variant = flaw ? `as released: ${flaw.name}` : "good";
  yield { variant, group: flaw ? "flawed" : "good", isFlagged, byExitCode: false, ...real };
  if (flaw) return;
  const regresses = await fails(withOld(language, "code", change));
  const withoutLine = (alarm: string) => alarm.replace(/:\d+:/, ":");
  const known = real.alarms.map(withoutLine);
  for (const { name, caughtBy, needs, fewFaults, ...variant } of variantsOf(language, change, index, withControls)) {
    if (needs === "regression" && !regresses) continue;
    if (needs === "green" && !(await passes(variant.after))) continue;
    const verdict = await proved(variant, fewFaults);
    // Going by exit codes, a check that was red before is excused.
    const byExitCode =
      verdict.alarms.some((alarm) => alarm.includes("on the new code: ")) && (await passes(variant.before));
    const isCaught = (alarm: string) => byExitCode || (caughtBy.test(alarm) && !known.includes(withoutLine(alarm)));
    const isFlagged = caughtBy ? verdict.alarms.some(isCaught) : verdict.alarms.length > 0;
    yield { variant: name, group: caughtBy ? "spoiled" : "good", isFlagged, byExitCode, ...verdict };
  }
}

const distinct = <T>(values: T[]) => [...new Set(values)];

export function report(set: string, rows: Row[]) {
  const line = (name: string, some: Row[]) => [
    name,
    some.length,
    some.filter(({ byExitCode }) => byExitCode).length,
    some.filter(({ isFlagged }) => isFlagged).length,
  ];
  const byVariant = (some: Row[]) =>
    distinct(some.map(({ variant }) => variant)).map((name) =>
      line(
        name,
        some.filter(({ variant }) => variant === name),
      ),
    );
  const [spoiled, ...others] = ["spoiled", "good", "flawed"].map((name) => rows.filter(({ group }) => group === name));
  const released = rows
    .filter(({ group, variant }) => group === "flawed" || variant === "good")
    .map((row) => ({ ...row, isFlagged: row.alarms.length > 0 }));
  printTable(
    `Proof, ${set} set: changes that were stopped or named`,
    ["", "Changes", "Exit code only", "Proof"],
    [
      ...byVariant(spoiled),
      line("all spoiled", spoiled),
      ...others.flatMap(byVariant),
      line("all as released, any alarm", released),
    ],
  );

  const good = rows.filter(({ variant }) => variant === "good");
  if (good.length === 0) return;
  const cost = (name: string, some: Row[]) => [
    name,
    some.length,
    spread(some.map(({ seconds }) => seconds)),
    spread(some.map(({ runs }) => runs)),
  ];
  const languages = distinct(good.map(({ language }) => language));
  printTable(
    `Proof, ${set} set: the cost of a good change`,
    ["", "Changes", "Seconds", "Runs of the check"],
    [
      ...languages.map((name) =>
        cost(
          name,
          good.filter(({ language }) => language === name),
        ),
      ),
      cost("all", good),
    ],
  );
}

/** Each verdict goes to stderr as a line of JSON. */
export async function proof() {
  installTools();
  const projects = chosenProjects();
  for (const set of distinct(projects.map((project) => project.set))) {
    const rows: Row[] = [];
    for (const project of projects.filter((one) => one.set === set)) {
      let good = 0;
      for await (const change of changesOf(project)) {
        for await (const row of rowsOf(project, change, PROJECTS.indexOf(project) + good, good === 0)) {
          rows.push({ change: change.title, language: project.language, ...row } as Row);
          console.error(JSON.stringify(rows.at(-1)));
        }
        if (!change.flaw) good++;
      }
    }
    if (rows.length === 0) throw new Error(`No change of the ${set} set has a green check. Are its runners installed?`);
    report(set, rows);
  }
}
