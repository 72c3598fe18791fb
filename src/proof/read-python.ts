import { all, first, type Reader, sections, sum, unmatched } from "./reading.ts";

const PYTEST_SUMMARY =
  /^(?:=+ )?(no tests ran|\d+ (?:x?passed|x?failed|skipped|deselected|error|warning)[a-z\d ,]*) in \d+\.\d+s\b.*$/gm;

export const pytest: Reader = (text) => {
  const runs = sections(text, PYTEST_SUMMARY).map(({ groups: [summary = ""], before }) => {
    const loadErrors = new Map(
      sections(before, /^_+ ERROR collecting (\S+) _+$/gm).map(({ groups, after }) => [
        groups[0],
        first(after, /^E +(.*)/m),
      ]),
    );
    const list = sections(before, /^=+ short test summary info =+$/gm).at(-1)?.after ?? "";
    const failed = sections(list, /^(?:FAILED|ERROR) ([^[\s]+(?:\[.*?\])?)(?: - (.*))?$/gm).map(
      ({ groups: [name = "", message] }) => ({ name, message: message || (loadErrors.get(name) ?? "") }),
    );
    return {
      passed: all(before, /^([^\s:]+::.*?) X?PASS(?:ED)?\b/gm),
      failed,
      skipped: all(before, /^([^\s:]+::.*?) (?:SKIPPED|XFAIL)\b/gm),
      count: sum(summary, /\b(\d+) (?:x?passed|failed)/g),
      complete: failed.length === sum(summary, /\b(\d+) (?:failed|error)/g) && !/^(!+ \w|INTERNALERROR>)/m.test(before),
    };
  });
  return [...runs, ...unmatched(text, runs.length, /^=+ test session starts =+$/gm)];
};

/** Python names the method inside the brackets only since 3.11. */
const dotted = (title: string): string =>
  title.replace(/^(\w+) \(([\w.]+)\)/, (_, method: string, place: string) =>
    place.endsWith(`.${method}`) ? place : `${place}.${method}`,
  );

export const unittest: Reader = (text) =>
  sections(text, /^Ran (\d+) tests? in [\d.]+s\n+((?:OK|FAILED|NO TESTS RAN).*)$/gm).map(({ groups, before }) => {
    const [ran = "", verdict = ""] = groups;
    const failures = sections(before, /^={70}\n(?:FAIL|ERROR|UNEXPECTED SUCCESS): (.*)$/gm);
    const failed = failures.map(({ groups: [title = ""], after }) => ({
      name: dotted(title),
      message: first(after.slice(after.indexOf("\nTraceback ") + 1), /^(?!Traceback )(\w.*)/m),
    }));
    // unittest does not say that it failed fast, so it takes a test that ran after the first failure to rule that out.
    const wentOn =
      failed.length > 1 ||
      /^(?:[.sx]*[FE][.sx]+|.* \.\.\. ok)$/.test(failures[0]?.before.trimEnd().split("\n").at(-1) ?? "");
    const counted = sum(verdict, /(?:\(|, )(?:failures|errors|unexpected successes)=(\d+)/g);
    return {
      passed: all(before, /^(\w+ \([\w.]+\))(?:\n.*)? \.\.\. ok$/gm).map(dotted),
      failed,
      skipped: all(before, /^(\w+ \([\w.]+\))(?:\n.*)? \.\.\. (?:skipped|expected failure)/gm).map(dotted),
      count: Math.max(0, +ran - sum(verdict, /skipped=(\d+)/g)),
      complete: failed.length === counted && (!counted || wentOn),
    };
  });
