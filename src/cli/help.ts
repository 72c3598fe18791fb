import { paragraphs } from "../base/text.ts";
import { NAME } from "./package.ts";
import { table } from "./terminal.ts";
import { VERBS, type Verb } from "./verbs.ts";

const usageOf = ({ name, target }: Verb): string => (target ? `${name} [${target}]` : name);

export function helpText(verb?: Verb): string {
  if (!verb) {
    return paragraphs(
      `Usage: ${NAME} <command> [options]`,
      table(VERBS.map((one) => [usageOf(one), one.help])),
      table([
        ["-h, --help", "After a command, its options"],
        ["-v, --version", "Print the version"],
      ]),
    );
  }
  const flags = Object.entries(verb.flags).map(([flag, { help, value, short }]) => [
    `${short ? `-${short}, ` : ""}--${flag}${value ? ` <${value}>` : ""}`,
    help,
  ]);
  return paragraphs(`Usage: ${NAME} ${usageOf(verb)} [options]`, `${verb.help}.`, table(flags));
}
