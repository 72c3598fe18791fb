import { all, type Failure, first, firstLine, qualified, type Reader, sections, sum } from "./reading.ts";

const ENTITIES: Record<string, string> = {
  lt: "<",
  gt: ">",
  amp: "&",
  quot: '"',
  apos: "'",
  "#10": "\n",
  "#34": '"',
  "#39": "'",
};
const decoded = (xml: string): string => xml.replace(/&(#?\w+);/g, (whole, name: string) => ENTITIES[name] ?? whole);

export const junit: Reader = (text) => {
  const opened = all(text, /<testsuites?[\s>](?![^<]*\/>)/g).length;
  if (!opened) return [];
  const run = { passed: [] as string[], failed: [] as Failure[], skipped: [] as string[] };
  for (const {
    groups: [tag = ""],
    after,
  } of sections(text, /<testcase(\s[^<]*)/g)) {
    const name = decoded(qualified(first(tag, /\sclassname="([^"]*)"/), first(tag, /\sname="([^"]*)"/)));
    const [body = ""] = after.split(/<\/testcase>|<\/testsuite|<system-/, 1);
    const failure = first(body, /<((?:failure|error)\b[^<]*)/);
    const message = first(failure, /\smessage="([^"]*)"/) || first(failure, />([^<]*)/);
    if (failure) run.failed.push({ name, message: firstLine(decoded(message)) });
    else (body.includes("<skipped") ? run.skipped : run.passed).push(name);
  }
  const complete =
    opened === all(text, /<\/testsuites?>/g).length &&
    run.failed.length >= sum(all(text, /<testsuite(\s[^<]*)/g).join(), /\s(?:failures|errors)="(\d+)"/g) &&
    // pytest runs no test once a file fails to load.
    !run.failed.some(({ message }) => message === "collection failure");
  return [{ ...run, count: run.passed.length + run.failed.length, complete }];
};
