import { all, type Failure, first, firstLine, qualified, type Reader, sections, sum, unfinished } from "./reading.ts";

/** Node 20 names a file that failed to load by its absolute path, which differs between copies. */
const portable = (name: string): string =>
  /^(\/|[A-Z]:\\).*\.[cm]?[jt]sx?$/.test(name) ? (name.split(/[\\/]/).at(-1) ?? name) : name;

/** Of a file that crashed, node says only "test failed". The reason is in what the file printed just before. */
const withReason = (message: string, printed: string): string =>
  (/^'?test failed'?$/.test(message) && first(printed, /^(\w*Error\b.*)/m)) || message;

const TAP_LINE = /^( *)(?:# Subtest: (.*)|(ok|not ok) \d+(?: -)? ?(.*))$|^(?:# (.*)|TAP version \d+)$/gm;

export const tap: Reader = (text) => {
  const plans = all(text, /^1\.\.(\d+)(?: #.*)?$/gm);
  const banners = all(text, /^TAP version \d+$/gm);
  if (!plans.length && !banners.length) return [];
  const run = { passed: [] as string[], failed: [] as Failure[], skipped: [] as string[], count: 0 };
  const seen = { top: 0, red: 0 };
  let path: string[] = [];
  let comment = "";
  let printed = "";
  let lastDepth = 0;
  for (const { groups, after } of sections(text, TAP_LINE)) {
    const [indent = "", subtest, status, rest = "", remark = ""] = groups;
    const depth = indent.length >> 2;
    if (!status && !remark) path = subtest ? [...path.slice(0, depth), subtest] : [];
    // tape gives a test's title as a comment above its assertions.
    if (!status) comment = /^(tests|pass|fail|skip|todo|duration_ms) +\d|^ok$/.test(remark) ? "" : remark;
    if (remark) printed += `${remark}\n`;
    if (!status) continue;
    const own = printed;
    printed = "";
    const [title = "", directive] = ` ${rest}`.split(/ # (skip|todo|time=)/i);
    const above = path.length ? path.slice(0, depth) : [comment];
    const name = qualified(...above, portable(title.trim())).replace(/\\([#\\])/g, "$1");
    const isSuite = /^ +type: 'suite'$/m.test(after);
    const isParent = lastDepth > depth;
    lastDepth = depth;
    if (!indent) seen.top++;
    if (directive && directive !== "time=") {
      run.skipped.push(name);
      continue;
    }
    if (!isSuite) run.count++;
    if (status === "ok" && !isSuite && !isParent) run.passed.push(name);
    if (status === "ok") continue;
    seen.red++;
    if (isParent && /^ +failureType: 'subtestsFailed'$/m.test(after)) continue;
    const error = firstLine(first(after, /^ +(?:error|message): (?:[|>]-?\n)?([\s\S]*)/m)).replace(
      /^(['"])(.*)\1$/,
      "$2",
    );
    const compared = all(after.replace(/: [|>]-?\n +/g, ": "), /^ +((?:expected|actual): .*)/gm).join(", ");
    run.failed.push({ name, message: withReason(error, own) || compared || first(after, /^ +(\w*Error\b.*)/m) });
  }
  const complete =
    plans.length >= banners.length &&
    seen.top === plans.reduce((total, plan) => total + +plan, 0) &&
    seen.red >= sum(text, /^# (?:fail|cancelled) +(\d+)$/gm) &&
    !/^ *Bail out!/m.test(text);
  return [{ ...run, complete }];
};

// Marks: a suite opens, passed, failed, skipped, a failing to-do. After "test at" comes a failure's second mention.
const SPEC_LINE = /^(test at .*\n)?( *)([\u25b6\u2714\u2716\ufe63\u26a0]) (?!failing tests:$)(.*)$/gm;
const SPEC_DURATION = / \(\d+(?:\.\d+)?ms\)/;

export const nodeSpec: Reader = (text) => {
  const summaries = sections(text, /^\u2139 duration_ms .*$/gm);
  const cut = unfinished(text, summaries, /^(?<!test at .*\n) *[\u2714\u2716] .* \(\d+\.\d+ms\)$/m);
  if (!summaries.length) return cut;
  const run = { passed: [] as string[], failed: [] as Failure[], skipped: [] as string[] };
  const red: { line: string; name: string; isParent: boolean; before: string }[] = [];
  const messages = new Map<string, string>();
  let path: string[] = [];
  for (const { groups, before, after } of sections(text, SPEC_LINE)) {
    const [again, indent = "", mark, line = ""] = groups;
    if (again) {
      if (mark === "\u2716") messages.set(line, firstLine(after));
      continue;
    }
    const depth = indent.length >> 1;
    const [title = "", directive] = line.split(SPEC_DURATION);
    const name = qualified(...path.slice(0, depth), portable(title));
    const isParent = path[depth] === title;
    path = mark === "\u25b6" ? [...path.slice(0, depth), title] : path.slice(0, depth);
    if (directive?.startsWith(" # ") || mark === "\ufe63") run.skipped.push(name);
    else if (mark === "\u2716") red.push({ line, name, isParent, before });
    else if (mark === "\u2714" && !isParent && /\.\d+ms\)$/.test(line)) run.passed.push(name);
  }
  // A parent is mentioned again only if it failed for a reason of its own, such as a hook.
  const own = red.filter(({ line, isParent }) => !isParent || messages.has(line));
  run.failed = own.map(({ line, name, before }) => ({ name, message: withReason(messages.get(line) ?? "", before) }));
  const counted = sum(text, /^\u2139 (?:fail|cancelled) (\d+)$/gm);
  const complete = red.length >= counted && own.every(({ line }) => messages.has(line));
  return [{ ...run, count: counted + sum(text, /^\u2139 pass (\d+)$/gm), complete }, ...cut];
};
