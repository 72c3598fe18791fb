import { oneLine } from "../base/text.ts";
import { type Language, SYNTAXES } from "./test-syntax.ts";

export interface TestCase {
  path: string;
  line: number;
  name: string;
  parent?: TestCase;
  /** A group holds cases; the outermost one is the file. */
  isGroup: boolean;
  /** 0 runs, 1 is skipped on a condition, 2 always. */
  skip: number;
  only: boolean;
  returnsEarly: boolean;
  /** Without layout, and without those that cannot fail. */
  assertions: string[];
  /** How many of its assertions cannot fail. */
  vacuous: number;
  /** Its start, without layout or comments: all there is to know a case by that checks through helpers. */
  body: string;
}

interface Extent {
  name: string;
  start: number;
  end: number;
  /** Where its object of options ends, if it has one. */
  options: number;
}

interface Source {
  text: string;
  /** As long as `text`, with spaces for comments and tildes inside strings. */
  code: string;
  /** From each opening bracket to just past its partner. */
  ends: Map<number, number>;
}

const MAX_STATEMENT = 400;
const BUILD_TAG = /^\/\/(go:build| ?\+build) /m;
// A project's own helper, such as `assertParses("1.0")`, tests something even when given only constants.
const PLAIN_ASSERTION = /^(\w+\.\w+|assert(True|False|Equals?|That|_eq)?|expect|ok|equal)(?!\w|\(\))/;
// What follows the first argument is only a message.
const ALWAYS_TRUE = /^(\w+\.)*(ok|assert(True)?!?)\(?true,/i;

function sourceOf(raw: string, language: Language): Source {
  // Code for old engines spells `t.throws` as `t["throws"]`.
  const text = raw.replace(/^\ufeff|\r/g, "").replace(/\b\[["'](throws|true|false|skip|only)["']\]/g, ".$1");
  const code = text.replace(SYNTAXES[language].inert, (found) =>
    /^(#|\/[/*])/.test(found) ? " ".repeat(found.length) : '"'.padEnd(found.length - 1, "~").padEnd(found.length, '"'),
  );
  const ends = new Map<number, number>();
  const open: number[] = [];
  for (const { 0: bracket, index } of code.matchAll(/[()[\]{}]/g)) {
    if ("([{".includes(bracket)) open.push(index);
    else ends.set(open.pop() ?? -1, index + 1);
  }
  return { text, code, ends };
}

/** The first of `stops` outside brackets. A line that goes on with a dot is not over. */
function reach({ code, ends }: Source, from: number, stops: string): number {
  let at = from;
  for (let steps = 0; at < code.length && steps < MAX_STATEMENT; steps++) {
    const goesOn = code[at] === "\n" && /^\s*\./.test(code.slice(at, at + 80));
    if (stops.includes(code.charAt(at)) && !goesOn) break;
    at = ends.get(at) ?? at + 1;
  }
  return at;
}

function assertionAt(source: Source, from: number): string | undefined {
  const to = Math.min(reach(source, from, "\n;,)}"), from + MAX_STATEMENT);
  const code = source.code.slice(from, to);
  const text = source.text
    .slice(from, from + code.trimEnd().length)
    .replace(/\s+/g, "")
    .replace(/['`]/g, '"')
    .replace(/,(?=[)\]}])/g, "");
  const failsOutright = /^(\.should|panic|t\w?\.(Error|Fatal|Fail)|[\w.]*fail\b|assert(\.ok|!)?[( ]false)/i.test(code);
  const operands = code.replace(/^[\w.]+|\.\s*\w+|\b(t|true|false|null|undefined|nil|none|not|is|\d\w*)\b/gi, "");
  const isConstant = ALWAYS_TRUE.test(text) || (PLAIN_ASSERTION.test(code) && !/[a-z_$]/i.test(operands));
  const isTautology = /^(?:assert|[\w.!]+\((?:t,)?)([\w.]+)(?:,|===?|\)\.to\w+\()\1\)?$|(\|\|true|orTrue)\)?$/.test(
    text,
  );
  // Each level of subtests has its own name for `t`.
  return failsOutright || !(isConstant || isTautology) ? text.replace(/^\w{1,3}t\./, "t.") : undefined;
}

/** A case that is a call, such as `it("name", ...)` or `it.each(rows)("name", ...)`. */
function callAt(source: Source, from: number): Extent {
  const first = reach(source, from, "(");
  const second = source.ends.get(first) ?? first;
  const open = source.code[second] === "(" ? second : first;
  const comma = reach(source, open + 1, ",)");
  const name = oneLine(source.text.slice(open + 1, Math.min(comma, open + MAX_STATEMENT)));
  const options = reach(source, comma + 1, ",)");
  const hasOptions = /^,\s*\{/.test(source.code.slice(comma, comma + 80));
  return {
    name: name.replace(/^["'`]|["'`]$|\\/g, ""),
    start: comma,
    end: source.ends.get(open) ?? source.code.length,
    options: hasOptions ? options : 0,
  };
}

function declarationAt(source: Source, from: number, name: string, language: Language): Extent {
  const start = reach(source, from, language === "python" ? ":" : "{;");
  if (language !== "python") return { name, start, end: source.ends.get(start) ?? from, options: 0 };
  const lead = source.code.slice(Math.max(0, from - 80), from);
  const indent = lead.slice(lead.lastIndexOf("\n") + 1).replace(/\S.*/, "").length;
  const dedent = new RegExp(`\\n[ \\t]{0,${indent}}[^\\s)\\]}]`, "g");
  dedent.lastIndex = start;
  return { name, start, end: dedent.exec(source.code)?.index ?? source.code.length, options: 0 };
}

const skipOf = (mark: string): number => {
  if (/if|unless|assume|Disabled\w|:(?! ?(true|"))/i.test(mark)) return 1;
  return /^x|skip|todo|fixme|fail|ignore|disabled|should_panic/i.test(mark) ? 2 : 0;
};

/** The file, then its groups and cases in order. An assertion belongs to the innermost. */
export function testCases(path: string, raw: string, language: Language): TestCase[] {
  const source = sourceOf(raw, language);
  const blank = { path, line: 1, isGroup: true, skip: 0, only: false, returnsEarly: false, vacuous: 0 };
  const file: TestCase = { ...blank, name: "", body: "", assertions: [] };
  const all = [file];
  const outer = { test: file, end: Number.POSITIVE_INFINITY, options: 0, functions: 0 };
  const open: (typeof outer)[] = [];
  let marks: string[] = [];
  let line = 1;
  let counted = 0;
  let asserted = 0;
  for (const { groups = {}, index } of source.code.matchAll(SYNTAXES[language].marks)) {
    while ((open.at(-1) ?? outer).end <= index) open.pop();
    const around = open.at(-1) ?? outer;
    const { test } = around;
    const { head, name, mark, skip, check, inner, exit } = groups;
    if (mark) marks.push(mark);
    if (inner) around.functions++;
    if (exit && around.functions <= 1 && test.assertions.length === 0) test.returnsEarly = true;
    if (skip && (!skip.includes(":") || index < around.options)) {
      if (skip.startsWith("only")) test.only = true;
      else test.skip = Math.max(test.skip, skipOf(skip));
    }
    const assertion = check && assertionAt(source, index);
    if (check && !assertion) test.vacuous++;
    if (assertion) {
      // One that repeats the statement before it, letter for letter, adds nothing.
      const sinceLast = source.text.slice(asserted, index).trimEnd().replace(/;$/, "");
      if (sinceLast !== source.text.slice(index, reach(source, index, "\n;,)}"))) test.assertions.push(assertion);
      asserted = index;
    }
    if (!head) continue;

    const own = name ? marks : [head];
    marks = [];
    const isGroup = /^class /.test(head) || (!name && /describe|context|suite/.test(head));
    const isMarked = own.some((text) => /test/i.test(text)) || /^void test/.test(head);
    if ((language === "rust" || language === "java") && !isGroup && !isMarked) continue;
    const extent = name ? declarationAt(source, index, name, language) : callAt(source, index);
    for (; counted < index; counted++) if (source.text[counted] === "\n") line++;
    const found: TestCase = {
      ...blank,
      line,
      name: extent.name,
      body: source.code.slice(extent.start, Math.min(extent.end, extent.start + MAX_STATEMENT)).replace(/[\s;]+/g, ""),
      parent: test,
      isGroup,
      skip: own.reduce((most, text) => Math.max(most, skipOf(text)), 0),
      only: !name && /^f|\.only/.test(head),
      assertions: [],
    };
    all.push(found);
    open.push({ test: found, end: extent.end, options: extent.options, functions: name ? 1 : 0 });
  }

  if (language === "go" && BUILD_TAG.test(raw)) file.skip = 1;
  // Only a script can be a test by itself.
  const isScript = language === "javascript" || language === "python";
  file.isGroup = !isScript || all.some((test) => !test.isGroup) || file.assertions.length === 0;
  inheritMarks(all);
  return all;
}

function inheritMarks(all: TestCase[]): void {
  const leadsToOnly = new Set<TestCase | undefined>();
  for (const test of all.toReversed()) if (test.only || leadsToOnly.has(test)) leadsToOnly.add(test.parent);
  for (const test of all) {
    const isLeftOut = leadsToOnly.has(test.parent) && !test.only && !leadsToOnly.has(test);
    test.skip = isLeftOut ? 2 : Math.max(test.skip, test.parent?.skip ?? 0);
  }
}
