import { counted, listOf } from "../base/text.ts";
import type { Proof, Warning } from "../workflow/events.ts";

/** The same words for the gate, the boards, status and the models. */

export const WARNING_WORDS: Record<Warning["kind"], string> = {
  unproven: "unproven",
  unnoticed_line: "unnoticed",
  old_test_fails: "an old test fails",
  check_changed: "a check was changed",
  test_weakened: "a test was weakened",
  no_tests: "no tests",
  proof_skipped: "no proof",
};

export const warningText = ({ kind, where, text }: Warning): string => `${WARNING_WORDS[kind]}: ${where}: ${text}`;

/** What the experiments did show. */
export const shownBy = ({ failedBefore = [], noticed = [], untried = 0 }: Proof): string[] => [
  ...failedBefore.map(
    ({ name, message }) => `without the change, this test fails: ${name}${message && `: ${message}`}`,
  ),
  ...(noticed.length > 0 ? [`the tests notice a fault in ${listOf(noticed, 8)}`] : []),
  ...(untried > 0 ? [`not tried: a fault in ${counted(untried, "more changed line")}`] : []),
];

export const proofLines = (proof: Proof): string[] => [...proof.warnings.map(warningText), ...shownBy(proof)];
