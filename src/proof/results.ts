import { oneLine, plain } from "../base/text.ts";
import { cargo, go } from "./read-compiled.ts";
import { jest, mocha, vitest } from "./read-javascript.ts";
import { junit } from "./read-junit.ts";
import { nodeSpec, tap } from "./read-node.ts";
import { pytest, unittest } from "./read-python.ts";
import { qualified, type Reader, type TestResults } from "./reading.ts";

export type { TestResults };

const READERS: Reader[] = [tap, nodeSpec, vitest, jest, mocha, pytest, unittest, go, cargo, junit];
const MAX_MESSAGE_CHARS = 200;

/** Red for a reason that no test's name stands for: packages that were never run, or too little coverage. */
const UNNAMED =
  /ERR_PNPM_RECURSIVE_RUN_FIRST_FAIL|^(Jest: .*overage|ERROR: Coverage for |FAIL Required test coverage)/m;

/** `pnpm -r` mixes the lines of its packages, each behind "folder script: ", and drops the empty ones. */
function byPackage(text: string): Map<string, string> {
  const outputs = new Map<string, string>();
  for (const line of text.split("\n")) {
    const [prefix = "", folder = ""] = /^([\w@./-]+) test(?::[\w-]+)*:(?: |$)/.exec(line) ?? [];
    outputs.set(folder, `${outputs.get(folder) ?? ""}${line.slice(prefix.length)}\n`);
  }
  return outputs;
}

/** A check's output test by test, added up over every run in it. Undefined if no known runner spoke. */
export function readTests(output: string): TestResults | undefined {
  const text = plain(output);
  const runs = [...byPackage(text)].flatMap(([folder, own]) =>
    READERS.flatMap((read) => read(own)).map((run) => ({ ...run, folder })),
  );
  if (runs.every(({ count, failed }) => count === undefined && !failed?.length)) return undefined;
  return {
    passed: runs.flatMap(({ folder, passed = [] }) => passed.map((name) => oneLine(qualified(folder, name)))),
    failed: runs.flatMap(({ folder, failed = [] }) =>
      failed.map(({ name, message }) => ({
        name: oneLine(qualified(folder, name)),
        message: oneLine(message, MAX_MESSAGE_CHARS),
      })),
    ),
    skipped: runs.flatMap(({ folder, skipped = [] }) => skipped.map((name) => oneLine(qualified(folder, name)))),
    count: runs.reduce((total, { count = 0 }) => total + count, 0),
    complete: runs.every(({ complete = true }) => complete) && !UNNAMED.test(text),
  };
}
