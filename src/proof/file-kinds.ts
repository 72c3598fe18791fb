import { join, posix } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { ancestorsOf, attempt, parseJson, readText, statOf } from "../base/files.ts";
import { paragraphs } from "../base/text.ts";

export type FileKind = "test" | "config" | "code" | "other";

type Manifest = { scripts?: Record<string, unknown> } & Record<string, unknown>;

const TEST_FOLDER = /(^|\/)(tests?|specs?|e2e|testdata|fixtures|__(tests?|snapshots|mocks|fixtures)__)\//;
const TEST_NAME =
  /[._](tests?|specs?|cy|test-d|tst)\.\w+$|^tests?(_.*)?\.(py|rb|rs)$|^(conftest|test[_-]?([Uu]til|[Hh]elper)s?)\.\w+$|(Tests?|Spec)\.(java|kt|cs|php|swift|scala)$|\.(snap|golden)$/;
// Among the product's sources, such a name is more often a module about tests.
const LOOSE_TEST_NAME = /^tests?([_-].*)?\.\w+$|-(test|spec)\.\w+$/;
const PRODUCT = /(^|\/)(src|lib)\/|^(bin\/)?(index|main|app|cli|server)\.\w+$/;
const CONFIG_NAME =
  /^((vite|vitest|jest|karma|playwright|cypress|ava|eslint|prettier|babel)\.(config|conf|workspace|setup)\..*|\.(mocharc|eslint|prettier|nycrc|c8rc|taprc|babelrc|size-limit|golangci|rubocop).*|\.?(ruff|clippy|rustfmt|nextest)\.toml|\.?(mypy|pytest|tox)\.ini|\.(flake8|pylintrc|coveragerc|rspec|npmrc)|biome\.jsonc?|[jt]sconfig.*\.json|package\.json|setup\.cfg|noxfile\.py|(pyproject|Cargo)\.toml|phpunit\.xml.*|pom\.xml|build\.gradle.*|CMakeLists\.txt|(GNUm|[Mm])akefile|[Jj]ustfile|Rakefile|Taskfile\.ya?ml)$/;
const OTHER_FOLDER = /(^|\/)\.(github|circleci|changeset|opencode|opencode-squad|vscode|idea)\//;
const OTHER_NAME =
  /\.(txt|mdx?|markdown|rst|adoc|lockb?|png|jpe?g|gif|svg|ico|webp|pdf)$|-(lock|shrinkwrap)\.(json|yaml)$|^(readme|licen[cs]e|copying|notice|authors|changelog|changes|history|news|codeowners)(-mit|-apache)?$|^go\.(mod|sum)$|^(docker|container)file$|^\.(squad|ocat)\.json$|^\.(git\w+|\w+ignore|editorconfig|mailmap|nvmrc|(travis|gitlab-ci)\.yml)$/i;

const LAUNCHER =
  /^(node|npx|tsx|ts-node|bun|deno|python3?|ruby|perl|(ba|z)?sh|source|\.|exec|env|cross-env|uv|poetry|run|c8|nyc|if|then|do|-.*|\w+=.*)$/;
const SCRIPT_RUNNER = /^(npm|pnpm|yarn|bun|run-[sp]|npm-run-all)$/;
const TAKES_CONFIG = /^(--config|--rcfile|--project|-c|-f)$/;
/** Their `-f` and `-c` name no settings. */
const PLAIN_TOOL = /^(test|\[\[?|rm|cp|mv|grep|cut|wc|head|tail)$/;
const RECIPES = new Map([
  ["make", "Makefile"],
  ["just", "justfile"],
]);

export function isTestFile(path: string): boolean {
  const name = posix.basename(path);
  if (OTHER_FOLDER.test(path)) return false;
  // Prose in a test folder may be a fixture; in a folder of specifications it is not.
  if (TEST_FOLDER.test(path)) return !(/^(docs?|specs)\//.test(path) && OTHER_NAME.test(name));
  if (CONFIG_NAME.test(name) || OTHER_NAME.test(name)) return false;
  return TEST_NAME.test(name) || (LOOSE_TEST_NAME.test(name) && !PRODUCT.test(path));
}

/** What the checks run or take settings from, through package scripts, makefiles and shell scripts. */
function filesRunBy(dir: string, checks: string[]): Set<string> {
  const read = (name: string): string =>
    attempt(() => (statOf(join(dir, name))?.isFile() ? readText(join(dir, name)) : "")) ?? "";
  const scripts = Object.entries(parseJson<Manifest>(read("package.json"))?.scripts ?? {});
  const files = new Set<string>();
  // A set visits what is added on the way, and nothing twice.
  const texts = new Set(checks);
  for (const text of texts) {
    for (const command of text.split(/[\n;&|()]/)) {
      const words = command.split(/[\s"'@]+|(?<=--config)=/).filter(Boolean);
      const program = words.find((word) => !LAUNCHER.test(word)) ?? "";
      const settings = PLAIN_TOOL.test(program)
        ? []
        : words.filter((_, index) => TAKES_CONFIG.test(words[index - 1] ?? ""));
      for (const word of [RECIPES.get(program) ?? program, ...settings]) {
        const file = posix.normalize(word);
        if (PRODUCT.test(file) || files.has(file)) continue;
        files.add(file);
        if (/^([^.]*|.*\.(sh|bash|mk))$/.test(file) && !isTestFile(file)) texts.add(read(file));
      }
      if (!words.some((word) => SCRIPT_RUNNER.test(word))) continue;
      for (const [name, script] of scripts) {
        const names = [name, name.replace(/^(pre|post)/, ""), name.replace(/:.*/, ":*")];
        if (names.some((called) => words.includes(called))) texts.add(String(script));
      }
    }
  }
  return files;
}

/** `dir` is the folder in which the checks run; paths are relative to the repository root. */
export function fileKinds(dir: string, checks: string[]): (path: string) => FileKind {
  const run = [...filesRunBy(dir, checks)].map((file) => join(dir, file));
  return (path) => {
    const name = posix.basename(path);
    if (isTestFile(path)) return "test";
    if (CONFIG_NAME.test(name)) return "config";
    // The root is `dir` or a folder above it.
    if (ancestorsOf(dir).some((root) => run.includes(join(root, path)))) return "config";
    return OTHER_FOLDER.test(path) || OTHER_NAME.test(name) ? "other" : "code";
  };
}

const PRODUCT_KEY =
  /^(name|version|description|keywords|homepage|bugs|licen[cs]es?|author|contributors|maintainers|funding|repository|files|type|main|module|browser|bin|man|directories|exports|imports|types|typings|typesVersions|sideEffects|unpkg|jsdelivr|engines|devEngines|os|cpu|private|publishConfig|workspaces|packageManager|pnpm|overrides|resolutions|\w*[dD]ependencies(Meta)?)$/;
const CHECK_TABLE =
  /^\[+(tool\.(?!poetry|setuptools|hatch\.(build|version|metadata)|uv|pdm|flit|maturin)|(workspace\.)?lints|profile\.|test\])/;

/** A config file as it must be to try the old checks on the new code. null stands for no file. */
export function withOldChecks(path: string, before: string | null, after: string | null): string | null {
  const name = posix.basename(path);
  if (!["package.json", "pyproject.toml", "Cargo.toml"].includes(name) || after === null) return before;
  // The new code cannot be built without its new manifest.
  if (before === null) return after;
  return name === "package.json" ? withOldKeys(before, after) : withOldTables(before, after);
}

function withOldKeys(before: string, after: string): string {
  const [old, now] = [before, after].map((text) => parseJson<Manifest>(text.trim()));
  if (!old || !now) return before;
  const mixed = Object.fromEntries([
    ...Object.entries(now).filter(([key]) => PRODUCT_KEY.test(key) || Object.hasOwn(old, key)),
    ...Object.entries(old).filter(([key]) => !PRODUCT_KEY.test(key)),
  ]);
  // In the file's own layout, since a formatter may be among the checks.
  const indent = /\n([ \t]+)"/.exec(after)?.[1];
  return isDeepStrictEqual(mixed, now) ? after : `${JSON.stringify(mixed, null, indent)}\n`;
}

function withOldTables(before: string, after: string): string {
  const tables = (text: string, ofChecks: boolean): string =>
    text
      .split(/^(?=[ \t]*\[\[?[\w-][^\n,]*\][ \t]*(?:#.*)?$)/m)
      .map((table) => table.trim().replaceAll("\r\n", "\n"))
      .filter((table) => CHECK_TABLE.test(table) === ofChecks)
      .join("\n\n");
  const old = tables(before, true);
  return old === tables(after, true) ? after : `${paragraphs(tables(after, false), old)}\n`;
}
