import { join, posix } from "node:path";
import { parseJson, readText, statOf } from "../base/files.ts";
import type { Changes } from "../workflow/events.ts";

const TEST_FILE =
  /(^|\/)(tests?|specs?|__tests__|__snapshots__|__mocks__|e2e|testdata)\/|[._-](tests?|specs?|cy)\.\w+$|(^|\/)(tests?|test[_-][^/]*)\.\w+$|[a-z](Tests?|Spec)\.\w+$|\.snap$/;
const TEST_CONFIG =
  /(^|\/)((vite|vitest|jest|karma|playwright|cypress|ava|eslint)\.(config|conf|workspace|setup)\.\w+|\.mocharc.*|\.eslint.*|\.prettier.*|\.?ruff\.toml|\.?mypy\.ini|\.flake8|\.coveragerc|\.golangci\.\w+|\.rubocop\.yml|\.nycrc.*|\.rspec|\.npmrc|biome\.jsonc?|tsconfig.*\.json|pytest\.ini|tox\.ini|setup\.cfg|conftest\.py|noxfile\.py|pyproject\.toml|phpunit\.xml.*|pom\.xml|build\.gradle.*|Cargo\.toml|CMakeLists\.txt|[Mm]akefile|[Jj]ustfile|Rakefile|Taskfile\.ya?ml)$|(^|\/)\.(github\/workflows|ci)\//;
const SKIP =
  /\.(skip|only|todo|fixme|skipIf)\b|\bx(it|test|describe)\s*\(|\b(skip|todo|only)\s*:\s*[^f\s]|mark\.(skip|xfail)|@unittest\.skip|\bt\.Skip|#\[ignore|@(Disabled|Ignore)\b/g;
const ASSERTION = /^(?!\s*(?:\/\/|#|\*)).*(?:\bassert|\bexpect\s*\(|\bt\.(?:Error|Fatal)|\.should\b)/gm;

const countOf = (pattern: RegExp, text: string): number => text.match(pattern)?.length ?? 0;

type Manifest = { scripts?: Record<string, string> } & Record<string, unknown>;

const MAX_FOLLOWED = 40;

/** The words of the checks, and of the scripts and makefiles that they lead to, a few steps deep. */
function wordsRunBy(dir: string, checks: string[]): Set<string> {
  const wordsIn = (text: string): string[] =>
    text.split(/[\s"'=;&|()]+/).map((word) => posix.normalize(word.replace(/^@/, "")));
  const read = (name: string): string => (statOf(join(dir, name))?.isFile() && readText(join(dir, name))) || "";
  const scripts = Object.values(parseJson<Manifest>(read("package.json"))?.scripts ?? {});
  const words = new Set([...checks, ...scripts].flatMap(wordsIn));
  let followed = 0;
  for (const word of words) {
    const file =
      { make: "Makefile", just: "justfile" }[word] ?? (/^[\w./-]{1,200}\.(sh|bash|mk)$/.test(word) ? word : "");
    if (typeof file === "string" && file && ++followed <= MAX_FOLLOWED)
      for (const more of wordsIn(read(file))) words.add(more);
  }
  return words;
}

/** Changes that could turn a check green without making the code right. New tests are no such change. */
export async function testChanges<Edit extends { path: string; before: unknown; after: unknown }>(
  edits: Edit[],
  textsOf: (edit: Edit) => Promise<string[]> | string[],
  checks: string[],
  dir: string,
): Promise<Changes["tests"]> {
  const named = wordsRunBy(dir, checks);
  const isNamed = (path: string): boolean =>
    path.split("/").some((_, depth, parts) => named.has(parts.slice(depth).join("/")));

  const found: Changes["tests"] = [];
  for (const edit of edits) {
    const { path, before, after } = edit;
    let what: string | undefined;
    if (posix.basename(path) === "package.json") what = before ? manifestChange(await textsOf(edit)) : undefined;
    else if (TEST_CONFIG.test(path)) what = `test configuration ${!before ? "added" : after ? "changed" : "deleted"}`;
    else if (!before) what = undefined;
    else if (TEST_FILE.test(path)) what = after ? testChange(await textsOf(edit)) : "test deleted";
    else if (isNamed(path)) what = `a check or script runs it, and it was ${after ? "changed" : "deleted"}`;
    // Some languages keep tests beside the code.
    else if (path.endsWith(".rs")) what = weakening(await textsOf(edit));
    if (what) found.push({ path, what });
  }
  return found;
}

function weakening([old = "", now = ""]: string[]): string | undefined {
  if (countOf(SKIP, now) > countOf(SKIP, old)) return "test skipped";
  return countOf(ASSERTION, now) < countOf(ASSERTION, old) ? "assertions removed" : undefined;
}

const testChange = (texts: string[]): string =>
  texts[1]?.trim() ? (weakening(texts) ?? "test changed") : "test emptied";

function manifestChange(texts: string[]): string | undefined {
  const [old = {}, now = {}] = texts.map((text) => parseJson<Manifest>(text.trim()));
  const scripts = [...new Set([...Object.keys(old.scripts ?? {}), ...Object.keys(now.scripts ?? {})])];
  const changed = [
    ...scripts.filter((name) => old.scripts?.[name] !== now.scripts?.[name]).map((name) => `script "${name}"`),
    ...["jest", "mocha", "ava", "nyc", "c8"].filter((key) => JSON.stringify(old[key]) !== JSON.stringify(now[key])),
  ];
  return changed.length > 0 ? `${changed.join(", ")} changed` : undefined;
}
