#!/usr/bin/env node
// Stands in for `gh pr create`. It takes only flags from the manual of gh 2.23, and keeps the call in .git/gh.json.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { parseArgs } from "node:util";

const text = { type: "string" };
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { base: text, head: text, title: text, "body-file": text, draft: { type: "boolean" } },
});
const url = "https://example.com/shop/pull/7";

function fail(message) {
  console.error(message);
  process.exit(1);
}

if (positionals.join(" ") !== "pr create" || values["body-file"] !== "-") fail("unknown command");
if (existsSync(".git/logged-out")) fail("To get started with GitHub CLI, please run:  gh auth login");
if (existsSync(".git/gh.json")) fail(`a pull request for branch "${values.head}" already exists:\n${url}`);
writeFileSync(".git/gh.json", JSON.stringify({ ...values, body: readFileSync(0, "utf8") }));
console.log(url);
