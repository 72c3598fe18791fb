import { plain } from "../base/text.ts";

const BUILD_ERRORS = [
  // JSON.parse and RegExp throw a SyntaxError too, but in code that ran.
  /^([#E] +)?(Syntax|Indentation|Tab)Error: (?!.*(JSON|regular expression))/m,
  /\bTransform failed with \d+ error|\[PARSE_ERROR\]/,
  /\berror:? TS\d{4,5}:/,
  /^FAIL\s.*\[(build|setup) failed\]|^vet: |^# .+\n\S+\.go:\d+:\d+: /m,
  /^error(\[E\d{4}\]:|: could not compile |: aborting due to )/m,
  /\.java:\d+: error: |^\[ERROR\] COMPILATION ERROR/m,
];

/** The output of a red check says that the code did not parse or compile, so the fault says nothing. */
export function buildFailed(output: string): boolean {
  const text = plain(output).replace(/^\s+/gm, "");
  return BUILD_ERRORS.some((pattern) => pattern.test(text));
}
