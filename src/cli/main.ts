#!/usr/bin/env node
import { parseArgs } from "node:util";
import { codeOf } from "../base/files.ts";
import { messageOf } from "../base/text.ts";
import type { Args } from "./args.ts";
import { helpText } from "./help.ts";
import { manifestOf, NAME, packageRoot } from "./package.ts";
import { say, UsageError, warn } from "./terminal.ts";
import { VERBS } from "./verbs.ts";

async function main([name = "", ...rest]: string[]): Promise<void> {
  if (["--version", "-v"].includes(name)) return say(manifestOf(packageRoot)?.version ?? "unknown");
  const verb = VERBS.find((one) => one.name === (name === "help" ? rest[0] : name));
  if (["--help", "-h", "help"].includes(name)) return say(helpText(verb));
  if (!verb) throw new UsageError(name ? `There is no command "${name}".` : `Give a command.\n\n${helpText()}\n`);

  const options = Object.entries(verb.flags).map(([flag, { value, short, multiple = false }]) => [
    flag,
    { type: value ? "string" : "boolean", multiple, ...(short && { short }) },
  ]);
  const { values, positionals } = parseArgs({
    args: rest.flatMap((arg) => /^(--project)=(.*)/s.exec(arg)?.slice(1) ?? arg),
    options: { ...Object.fromEntries(options), help: { type: "boolean", short: "h" } },
    allowPositionals: true,
  });
  if ("help" in values) return say(helpText(verb));
  const extra = positionals[verb.target ? 1 : 0];
  if (extra !== undefined) throw new UsageError(`${name} does not take "${extra}".`);
  await (await verb.load()).run({ ...values, target: positionals[0] } as Args);
}

// A reader such as `head` may leave early.
process.stdout.on("error", (error) => {
  if (codeOf(error) !== "EPIPE") throw error;
});

await main(process.argv.slice(2)).catch((error: unknown) => {
  const misused = error instanceof UsageError || String(codeOf(error)).startsWith("ERR_PARSE_ARGS");
  const message = messageOf(error).replace(/ To specify a positional.*/s, "");
  warn(misused ? `${message}\nSee ${NAME} --help.` : message);
  process.exitCode = misused ? 2 : 1;
});
