/** How often the proof catches a spoiled change, how often it alarms at a good one, and what it costs. */
import { printTable, spread } from "../table.ts";
import { changedRanges, fails, type Mutation, mutated, passes, proved, type Verdict } from "./judges.ts";
import { PROJECTS, type Project } from "./projects.ts";
import { installTools, release } from "./releases.ts";
import { type Change, changed, variantsOf, withOld } from "./spoil.ts";

const PER_PROJECT = 5;
/** Its time grows with the change, and the proof's does not, so this limit favours Stryker. */
const STRYKER_LINES = 30;

interface Row extends Verdict {
  change: string;
  language: string;
  variant: string;
  isSpoiled: boolean;
  /** Caught, if it is spoiled. */
  isFlagged: boolean;
  byExitCode: boolean;
  stryker?: Mutation;
}

/** The latest steps from one release to the next that change both code and tests, with a green check at both ends. */
export async function changesOf(project: Project) {
  const { name, language, versions } = project;
  const found: (Change & { title: string })[] = [];
  for (let at = versions.length - 1; at > 0 && found.length < PER_PROJECT; at--) {
    const change = { before: release(project, versions[at - 1]), after: release(project, versions[at]) };
    const hasBoth = changed(language, "code", change).length > 0 && changed(language, "test", change).length > 0;
    if (hasBoth && (await passes(change.after)) && (await passes(change.before)))
      found.push({ ...change, title: `${name} ${versions[at]}` });
  }
  return found;
}

async function* rowsOf({ language }: Project, change: Change, index: number, withControls: boolean) {
  const good = await proved(change);
  const lines = language === "JavaScript" ? total(changedRanges(change).map(({ count }) => count)) : 0;
  const stryker = lines > 0 && lines <= STRYKER_LINES ? await mutated(change) : undefined;
  yield { variant: "good", isSpoiled: false, isFlagged: good.alarms.length > 0, byExitCode: false, ...good, stryker };
  const regresses = await fails(withOld(language, "code", change));
  const withoutLine = (alarm: string) => alarm.replace(/:\d+:/, ":");
  const known = good.alarms.map(withoutLine);
  for (const { name, caughtBy, needs, fewFaults, ...variant } of variantsOf(language, change, index, withControls)) {
    if (needs === "regression" && !regresses) continue;
    if (needs === "green" && !(await passes(variant.after))) continue;
    const verdict = await proved(variant, fewFaults);
    // Going by exit codes, a check that was red before is excused.
    const byExitCode =
      verdict.alarms.some((alarm) => alarm.includes("on the new code: ")) && (await passes(variant.before));
    const isCaught = (alarm: string) => byExitCode || (caughtBy.test(alarm) && !known.includes(withoutLine(alarm)));
    const isFlagged = caughtBy ? verdict.alarms.some(isCaught) : verdict.alarms.length > 0;
    yield { variant: name, isSpoiled: Boolean(caughtBy), isFlagged, byExitCode, ...verdict };
  }
}

const distinct = <T>(values: T[]) => [...new Set(values)];
const total = (values: number[]) => values.reduce((sum, value) => sum + value, 0);

export function report(set: string, rows: Row[]) {
  const line = (name: string, some: Row[]) => [
    name,
    some.length,
    some.filter(({ byExitCode }) => byExitCode).length,
    some.filter(({ isFlagged }) => isFlagged).length,
    some.filter(({ alarms }) => alarms.length > 0).length,
  ];
  const byVariant = (some: Row[]) =>
    distinct(some.map(({ variant }) => variant)).map((name) =>
      line(
        name,
        some.filter(({ variant }) => variant === name),
      ),
    );
  const spoiled = rows.filter(({ isSpoiled }) => isSpoiled);
  printTable(
    `Proof, ${set} set: changes that were stopped or named`,
    ["", "Changes", "Exit code only", "Proof", "Proof, with any alarm"],
    [...byVariant(spoiled), line("all spoiled", spoiled), ...byVariant(rows.filter(({ isSpoiled }) => !isSpoiled))],
  );

  const good = rows.filter(({ variant }) => variant === "good");
  const kindsIn = ({ alarms }: Row) => distinct(alarms.map((alarm) => alarm.split(" ")[0]));
  printTable(
    `Proof, ${set} set: the alarms on good changes`,
    ["", "Changes"],
    distinct(good.flatMap(kindsIn)).map((kind) => [kind, good.filter((row) => kindsIn(row).includes(kind)).length]),
  );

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

  const paired = good.filter(({ stryker }) => stryker);
  if (paired.length === 0) return;
  const lines = paired.map(({ unnoticed, stryker }) => ({ unnoticed, surviving: stryker.survivingLines }));
  printTable(
    `Proof, ${set} set: beside Stryker`,
    ["", ""],
    [
      ["Proof, seconds", spread(paired.map(({ seconds }) => seconds))],
      ["Stryker, seconds", spread(paired.map(({ stryker }) => stryker.seconds))],
      [
        "Proof's time in % of Stryker's",
        spread(paired.map(({ seconds, stryker }) => (100 * seconds) / stryker.seconds)),
      ],
      ["Changes", paired.length],
      ["Stryker's mutants", total(paired.map(({ stryker }) => stryker.mutants))],
      ["Lines with a surviving mutant", total(lines.map(({ surviving }) => surviving.length))],
      [
        "Of those, named by proof",
        total(lines.map((one) => one.surviving.filter((at) => one.unnoticed.includes(at)).length)),
      ],
      ["Lines that proof named in all", total(lines.map(({ unnoticed }) => unnoticed.length))],
    ],
  );
}

/** `ONLY` names sets or packages. Each verdict goes to stderr as a line of JSON. */
export async function proof() {
  installTools();
  const only = process.env.ONLY?.split(",");
  const projects = PROJECTS.filter(({ set, name }) => !only || only.includes(set) || only.includes(name));
  for (const set of distinct(projects.map((project) => project.set))) {
    const rows: Row[] = [];
    for (const project of projects.filter((one) => one.set === set))
      for (const [at, change] of (await changesOf(project)).entries())
        for await (const row of rowsOf(project, change, PROJECTS.indexOf(project) + at, at === 0)) {
          rows.push({ change: change.title, language: project.language, ...row });
          console.error(JSON.stringify(rows.at(-1)));
        }
    if (rows.length === 0) throw new Error(`No change of the ${set} set has a green check. Are its runners installed?`);
    report(set, rows);
  }
}
