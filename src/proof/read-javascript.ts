import { all, first, firstLine, qualified, type Reader, sections, sum, unfinished, unmatched } from "./reading.ts";

const RAN = /\b(\d+) (?:passed|failed|expected fail)/g;
const FAILED = /\b(\d+) failed/g;

/** After a bail, the parts of a line such as "1 failed, 1 of 3 total" or "1 failed (3)" fall short of its total. */
const addsUp = (line: string): boolean =>
  sum(line, /\b(\d+) (?:passed|failed|expected fail|skipped|todo)/g) === sum(line, /\b(\d+)(?: total|\))/g);

/** The tests that `mark` finds in an indented list, each under the titles above it. */
function listed(list: string, mark: RegExp, file = ""): string[] {
  let path: string[] = [];
  return [...list.matchAll(/^((?: {2}){1,20})(\S.*)$/gm)].flatMap(([, indent = "", line = ""]) => {
    const above = path.slice(0, indent.length / 2 - 1);
    path = [...above, line];
    return mark.test(line) ? [qualified(file, ...above, line.replace(mark, "").replace(/ \(\d+ ?m?s\)$/, ""))] : [];
  });
}

const TICK = /^[\u2713\u2714\u221a] (?!.*\.\d+ms\)$)/;

export const jest: Reader = (text) => {
  const runs = sections(text, /^Test Suites: (.*)\nTests: (.*)$/gm);
  const results = runs.map(({ groups: [suites = "", tests = ""], before }) => {
    const [once = ""] = before.split("\nSummary of all failing tests\n");
    const files = sections(once, /^ ?(PASS|FAIL) {1,2}(\S.*)$/gm).map(({ groups: [status, title = ""], after }) => {
      const file = title.replace(/ \(\d[^()]*\)$/, "");
      const [list = ""] = after.split("\n  \u25cf ", 1);
      const failed = sections(after, /^ {2}\u25cf (\S.*)$/gm)
        .filter(({ groups: [name] }) => name !== "Console")
        .map(({ groups: [name = ""], after }) => ({
          name: qualified(file, ...name.split(" \u203a ")),
          message: [firstLine(after), ...all(after, /^ {4}((?:Expected|Received): .*)/gm)].join(", "),
        }));
      const skipped = listed(list, /^(\u25cb skipped|\u270e todo) /, file);
      return { status, failed, passed: listed(list, TICK, file), skipped };
    });
    const failed = files.flatMap((file) => file.failed);
    const complete =
      addsUp(suites) &&
      files.filter((file) => file.status === "FAIL" && file.failed.length).length === sum(suites, FAILED) &&
      failed.filter(({ name }) => !name.endsWith(" > Test suite failed to run")).length === sum(tests, FAILED);
    const passed = files.flatMap((file) => file.passed);
    return { passed, failed, skipped: files.flatMap((file) => file.skipped), count: sum(tests, RAN), complete };
  });
  const none = /^No tests found(, exiting with code| related to)/m.test(text) ? [{ count: 0 }] : [];
  return [...results, ...none, ...unfinished(text, runs, /^(PASS|FAIL) \S+\.[cm]?[jt]sx?\b/m)];
};

export const vitest: Reader = (text) => {
  const totals = all(text, /^ Test Files {2}(.*)$/gm);
  const ended = totals.length + all(text, /^No test files found, exiting/gm).length;
  const cut = unmatched(text, ended, /^ RUN {2}v\d/gm);
  if (!ended) return cut;
  const tests = all(text, /^ {6}Tests {2}(.*)$/gm);
  // Tests that failed with the same error are listed together above it.
  let message = "";
  const failed = sections(text, /^ FAIL {2}(?=.* [>[] )(.*)$/gm)
    .reverse()
    .map(({ groups: [name = ""], after }) => {
      message = firstLine(after) || message;
      return { name: name.endsWith(" ]") ? name.slice(0, name.lastIndexOf(" [ ")) : name, message };
    })
    .reverse();
  // Only the verbose reporter names every test, with its file. The default one names a few slow ones.
  const named = (line: RegExp): string[] => all(text, line).map((name) => name.replace(/ \d+ms\b.*/, ""));
  const complete =
    [...totals, ...tests].every(addsUp) &&
    failed.length === sum(tests.join(), FAILED) + sum(text, /\u23af Failed Suites (\d+) \u23af/g) &&
    !/^ +Errors {2}\d+ error/m.test(text);
  const passed = named(/^ \u2713 (?=.* > )(.*)$/gm);
  const skipped = named(/^ [\u2193\u25a1] (?=.* > )(.*)$/gm);
  return [{ passed, failed, skipped, count: sum(tests.join(), RAN), complete }, ...cut];
};

export const mocha: Reader = (text) => {
  const runs = sections(text, /^ {2}(\d+) passing \(\w+\)(\n {2}\d+ pending)?(?:\n {2}(\d+) failing)?$/gm);
  const results = runs.map(({ groups: [passing = "", pending, failing = ""], before, after }) => {
    const failed = sections(after, /^ {2}\d+\) (.*(?:\n {7,}\S.*)*)/gm)
      .filter(({ groups: [title] }) => title?.endsWith(":"))
      .slice(0, +failing)
      .map(({ groups: [title = ""], after }) => ({
        name: qualified(...all(title.slice(0, -1), /(\S.*)/g)),
        message: firstLine(after),
      }));
    // mocha does not say that it bailed, so it takes a test that ran after the first failure to rule that out.
    const wentOn =
      failed.filter(({ name }) => !name.includes('" hook')).length > 1 ||
      /^ +[\u2713\u2714\u221a] /m.test(sections(before, /^ +1\) /gm).at(-1)?.after ?? "") ||
      /^ {2}[.,]*!\.[.,]*$/m.test(before);
    const complete = failed.length === +failing && (!failed.length || wentOn);
    const skipped = pending ? listed(before, /^- (?=\S)/) : [];
    return { passed: listed(before, TICK), failed, skipped, count: +passing + +failing, complete };
  });
  const message = first(text, /^ Exception during run: (.*)/m);
  const crashed = message ? [{ failed: [{ name: "Exception during run", message }], complete: false }] : [];
  const none = /^Error: No test files found/m.test(text) ? [{ count: 0 }] : [];
  return [...results, ...crashed, ...none, ...unfinished(text, runs, /^ +\u2714 (?!.*\.\d+ms\))/m)];
};
