/** Real changes, sorted by exit codes. Two of the proof's experiments ask the same, so the report also counts all together. */
import { passes } from "./judges.ts";
import type { Project } from "./projects.ts";
import { release } from "./releases.ts";
import { type Change, changed, withOld } from "./spoil.ts";

const GOOD_PER_PROJECT = 5;

export interface RealChange extends Change {
  title: string;
  /** Of one that is not good: what is wrong with it, and the warning that it must get. */
  flaw?: { name: string; caughtBy: RegExp };
}

async function flawOf({ language }: Project, change: Change): Promise<RealChange["flaw"]> {
  if (!(await passes(withOld(language, "suite", change))))
    return { name: "an old test fails", caughtBy: /^(old_test_fails|test_weakened) / };
  if (await passes(withOld(language, "code", change)))
    return { name: "the tests pass without it", caughtBy: /^unproven / };
}

/** The latest steps from one release to the next that change both code and tests, with a green check at both ends. */
export async function* changesOf(project: Project): AsyncGenerator<RealChange> {
  const { name, language, versions } = project;
  let good = 0;
  for (let at = versions.length - 1; at > 0 && good < GOOD_PER_PROJECT; at--) {
    const change = { before: release(project, versions[at - 1]), after: release(project, versions[at]) };
    const hasBoth = changed(language, "code", change).length > 0 && changed(language, "test", change).length > 0;
    if (!hasBoth || !(await passes(change.after)) || !(await passes(change.before))) continue;
    const flaw = await flawOf(project, change);
    if (!flaw) good++;
    yield { ...change, title: `${name} ${versions[at]}`, flaw };
  }
}
