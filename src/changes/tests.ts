import { posix } from "node:path";
import { parseJson } from "../base/files.ts";
import type { Changes } from "../workflow/events.ts";
import type { Edit, Trail } from "./trail.ts";

const TEST_FILE =
  /(^|\/)(tests?|specs?|__tests__|__snapshots__|__mocks__|e2e|testdata)\/|[._-](tests?|specs?|cy)\.\w+$|(^|\/)(tests?|test[_-][^/]*)\.\w+$|[a-z](Tests?|Spec)\.\w+$|\.snap$/;
const TEST_CONFIG =
  /(^|\/)((vite|vitest|jest|karma|playwright|cypress|ava|eslint)\.(config|conf|workspace|setup)\.\w+|\.mocharc.*|\.eslint.*|\.nycrc.*|\.rspec|\.npmrc|biome\.jsonc?|tsconfig.*\.json|pytest\.ini|tox\.ini|setup\.cfg|conftest\.py|noxfile\.py|pyproject\.toml|phpunit\.xml.*|pom\.xml|build\.gradle.*|Cargo\.toml|CMakeLists\.txt|[Mm]akefile|[Jj]ustfile|Rakefile|Taskfile\.ya?ml)$|(^|\/)\.(github\/workflows|ci)\//;
const SKIP =
  /\.(skip|only|todo|fixme|skipIf)\b|\bx(it|test|describe)\s*\(|\b(skip|todo|only)\s*:\s*[^f\s]|mark\.(skip|xfail)|@unittest\.skip|\bt\.Skip|#\[ignore|@(Disabled|Ignore)\b/g;
const ASSERTION = /^(?!\s*(?:\/\/|#|\*)).*(?:\bassert|\bexpect\s*\(|\bt\.(?:Error|Fatal)|\.should\b)/gm;

const countOf = (pattern: RegExp, text: string): number => text.match(pattern)?.length ?? 0;

type Manifest = { scripts?: Record<string, string> } & Record<string, unknown>;

/** Changes that could turn a check green without making the code right. New tests are no such change. */
export function testChanges(trail: Trail, edits: Edit[], checks: string[], manifest?: string): Changes["tests"] {
  const scripts = Object.values(parseJson<Manifest>(manifest)?.scripts ?? {});
  const named = new Set(
    [...checks, ...scripts].flatMap((command) => command.split(/[\s"'=;&|]+/)).map(posix.normalize),
  );
  const isNamed = (path: string): boolean =>
    path.split("/").some((_, depth, parts) => named.has(parts.slice(depth).join("/")));

  return edits.flatMap(({ path, before, after }) => {
    const texts = (): string[] => [before, after].map((version) => trail.contentOf(version)?.toString() ?? "");
    let what: string | undefined;
    if (posix.basename(path) === "package.json") what = before ? manifestChange(texts()) : undefined;
    else if (TEST_CONFIG.test(path)) what = `test configuration ${!before ? "added" : after ? "changed" : "deleted"}`;
    else if (!before) what = undefined;
    else if (TEST_FILE.test(path)) what = after ? testChange(texts()) : "test deleted";
    else if (isNamed(path)) what = `a check or script runs it, and it was ${after ? "changed" : "deleted"}`;
    // Some languages keep tests beside the code.
    else if (path.endsWith(".rs")) what = weakening(texts());
    return what ? { path, what } : [];
  });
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
