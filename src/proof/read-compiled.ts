import { all, first, firstLine, qualified, type Reader, sections, sum, unfinished } from "./reading.ts";

export const go: Reader = (text) => {
  const packages = sections(text, /^(ok {2}|FAIL|\? {3})\t(\S+)(.*)$/gm);
  const buildErrors = new Map(
    sections(text, /^# (\S+).*$/gm).map(({ groups, after }) => [groups[0], firstLine(after)]),
  );
  const results = packages.map(({ groups: [verdict, name = "", note = ""], before }) => {
    // A test's log follows its result, or with -v the line that says it runs.
    const parts = sections(before, /^(?: *--- (PASS|FAIL|SKIP):|=== (?:RUN|CONT|NAME)) +(\S+).*$/gm);
    const logs = new Map<string | undefined, string>();
    for (const { groups, after } of parts)
      logs.set(groups[1], logs.get(groups[1]) || first(after, /^(?: +[^\s:]+:\d+:\s+|(?=panic: ))(.*)/m));
    const having = (status: string): string[] =>
      parts.filter(({ groups }) => groups[0] === status).map(({ groups: [, test = ""] }) => test);
    const named = (test: string): string => qualified(name, test);
    const passed = having("PASS").map(named);
    const skipped = having("SKIP").map(named);
    // A test fails with its subtests, so it is listed only if it has something of its own to say.
    const parents = new Set(having("FAIL").map((test) => test.slice(0, test.lastIndexOf("/") + 1)));
    const failed = having("FAIL")
      .filter((test) => logs.get(test) || !parents.has(`${test}/`))
      .map((test) => ({ name: named(test), message: logs.get(test) ?? "" }));
    // Without -v, a package that passed does not say how many tests it has: it counts as one.
    const count =
      passed.length + failed.length || Number(verdict === "ok  " && !skipped.length && !note.includes("[no test"));
    if (verdict !== "FAIL") return { passed, failed, skipped, count };
    // A test binary that ran to its end prints a bare FAIL, which a panic or an exit does not.
    const complete = failed.length ? /^FAIL$/m.test(parts.at(-1)?.after ?? "") : note === " [build failed]";
    const message = buildErrors.get(name) ?? first(before, /^(panic: .*)/m);
    return { passed, failed: failed.length ? failed : [{ name, message }], skipped, count, complete };
  });
  return [...results, ...unfinished(text, packages, /^(--- FAIL:|=== RUN) /m)];
};

const rustName = (name: string): string => name.replace(/ \(line \d+\)| - (should panic|compile( fail)?)$/g, "");

export const cargo: Reader = (text) => {
  const results = sections(text, /^running \d+ tests?$/gm).map(({ after }) => {
    const summary = first(after, /^test result: (.*)/m);
    const logs = new Map(sections(after, /^---- (.*) stdout ----$/gm).map(({ groups, after }) => [groups[0], after]));
    const failed = all(first(after, /^failures:\n((?: {4}.*\n)+)\n?test result/m), /(\S.*)/g).map((name) => {
      const log = logs.get(name) ?? "";
      return { name: rustName(name), message: first(log, /^thread (?=.* panicked at ).*:\n(.*)/m) || firstLine(log) };
    });
    return {
      passed: all(after, /^test (.*) \.\.\. ok$/gm).map(rustName),
      failed,
      skipped: all(after, /^test (.*) \.\.\. ignored\b/gm).map(rustName),
      count: sum(summary, /\b(\d+) (?:passed|failed)/g),
      complete: summary !== "" && failed.length === sum(summary, /\b(\d+) failed/g),
    };
  });
  const message = first(text, /^(error\b.*)/m);
  const unbuilt = all(text, /^error: could not compile (`[^`\n]*`)/gm).map((name) => ({ name, message }));
  // cargo stops at the first target that fails, unless --no-fail-fast makes it list them all. Doc tests come last.
  const stops = all(text, /^error: \w+ failed, to rerun pass (?!`--doc`)/gm).length;
  const listed = all(text, /^ {4}`(?!--doc`)(-.*)`$/gm).length;
  return unbuilt.length || stops > listed ? [...results, { failed: unbuilt, complete: false }] : results;
};
