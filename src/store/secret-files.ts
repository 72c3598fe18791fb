import { readdirSync, statSync } from "node:fs";
import { basename, join, sep } from "node:path";
import ignore from "ignore";
import { attempt, readText } from "../base/files.ts";
import { type ProjectDirs, projectFolders } from "../base/project-dirs.ts";
import { isPlausible, isRandom, isSecretPair, patternsIn } from "./secret-patterns.ts";

const secrets = ignore().add([
  ...[
    ".env",
    ".env[._-]*",
    "*_key",
    "*_rsa",
    "*_ed25519",
    "*.env",
    ".envrc",
    ".dev.vars",
    "!.env.example",
    "!.env.sample",
    "!.env.template",
  ],
  ...["*.pem", "*.key", "*.p8", "*.p12", "*.pfx", "*.ppk", "*.jks", "*.keystore", "*.kdbx"],
  ...["id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"],
  ...[".npmrc", ".pypirc", ".netrc", ".pgpass", ".htpasswd", ".git-credentials", "*.tfvars", "*.tfstate"],
  ...["credentials.json", "service-account*.json", "secrets.json", "secrets.yaml", "secrets.yml", "secrets.toml"],
]);

/** The path is relative to the worktree, with forward slashes. */
export function isSecret(path: string): boolean {
  // A folder that is named like a secret, such as src/api_key/, holds ordinary source.
  const name = path.slice(path.lastIndexOf("/") + 1);
  return /(^|\/)\.(ssh|aws|gnupg)\//i.test(path) || (ignore.isPathValid(name) && secrets.ignores(name));
}

const MAX_FOLDERS = 500;
const MAX_FILE_BYTES = 200_000;
const EXAMPLE = /env.*\.(example|sample|template|dist)$|^(example|sample)\.env$/;
const SOURCE = /\.([cm]?[jt]sx?|py|go|rs|java|rb|php|md)$/;
const NOT_SEARCHED = /^(\.(?!aws$|ssh$)|(node_modules|vendor|venv|dist|build|target|tests?|fixtures|testdata)$)/;
const HOLDS_PACKAGES = /^(packages|apps|services|libs|crates)$/;
/** A name and its value in dotenv, ini, TOML, YAML, JSON or netrc. The value is looked ahead to, as it may hold more pairs. */
const PAIR =
  /(?<![\w.-])([\w.-]{1,80})(?:["']?[ \t]*[=:]|(?<=password) )[ \t]*(?="((?:[^"\\\n]|\\.){0,4000})"|'(.{0,4000}?)'|(.{0,4000}))/g;

const pairsIn = (text: string): [name: string, value: string][] =>
  [...text.matchAll(PAIR)].map(([, name = "", double, single, bare = ""]) => [
    name,
    double ?? single ?? bare.replace(/\s#.*/, "").trim(),
  ]);

function valuesIn(name: string, text: string): string[] {
  const isUnnamedSecret = (key: string, value: string): boolean =>
    name.includes("env") && isRandom(value) && !/public|publishable|(id|sha|commit|hash|version)$/i.test(key);
  const named = pairsIn(text).filter(([key, value]) => isSecretPair(key, value) || isUnnamedSecret(key, value));
  // A file may be one bare key, and a line of .pgpass ends in its password.
  const bare = text.match(name === ".pgpass" ? /(?<=:)[^:\s]+$/gm : /^[\w+/-]{16,}=*(?=\s*$)/) ?? [];
  return [...named.map(([, value]) => value), ...bare, ...patternsIn(text).map(({ value }) => value)];
}

/** The values in a project's secret files. One that has been there stays a secret for as long as the process lives. */
export class SecretFiles {
  readonly values = new Set<string>();
  /** What stands in `.env.example` and its like. */
  readonly examples = new Set<string>();
  /** Each folder has the number of levels that are searched below it. */
  private readonly watched = new Map<string, { levels?: number; stamp?: string }>();
  private dueAtMs = 0;

  constructor(dirs: ProjectDirs) {
    // A password that is the name of the project would garble every path.
    for (const name of dirs.dir.split(sep)) this.examples.add(name);
    for (const folder of projectFolders(dirs)) this.watch(folder);
  }

  watch(folder: string, levels = 2): void {
    if (!this.watched.has(folder)) this.watched.set(folder, { levels });
    this.dueAtMs = 0;
  }

  refresh(): this {
    if (performance.now() < this.dueAtMs) return this;
    const found: string[] = [];
    for (const [path, entry] of this.watched) {
      const stat = attempt(() => statSync(path, { throwIfNoEntry: false }));
      const stamp = `${stat?.size} ${stat?.ctimeMs} ${stat?.ino}`;
      if (!stat) this.watched.delete(path);
      if (!stat || stamp === entry.stamp) continue;
      entry.stamp = stamp;
      if (entry.levels !== undefined) this.list(path, entry.levels);
      if (!stat.isFile() || stat.size > MAX_FILE_BYTES) continue;
      const [name, text] = [basename(path), attempt(() => readText(path)) ?? ""];
      if (!EXAMPLE.test(name)) found.push(...valuesIn(name, text));
      else
        for (const value of [...pairsIn(text).map(([, one]) => one), ...valuesIn(name, text)]) this.examples.add(value);
    }
    this.add(found);
    // A pause in step with the work, so that a run of calls spends little of its time on looking.
    this.dueAtMs = performance.now() + this.watched.size / 40;
    return this;
  }

  /** Of a secret file that is not on the disk. */
  learn(name: string, text: string): void {
    this.add(valuesIn(name, text.slice(0, MAX_FILE_BYTES)));
  }

  private add(found: string[]): void {
    for (const value of found.filter((one) => one.length >= 6 && isPlausible(one) && !this.examples.has(one)))
      this.values
        .add(value)
        .add(JSON.stringify(value).slice(1, -1))
        .add(value.replace(/\\(["\\])/g, "$1"));
  }

  private list(folder: string, levels: number): void {
    for (const entry of attempt(() => readdirSync(folder, { withFileTypes: true })) ?? []) {
      const { name } = entry;
      if (entry.isDirectory()) {
        if (levels > 0 && !NOT_SEARCHED.test(name) && this.watched.size < MAX_FOLDERS)
          this.watch(join(folder, name), HOLDS_PACKAGES.test(name) ? 2 : levels - 1);
      } else if (!SOURCE.test(name) && (EXAMPLE.test(name) || isSecret(`${basename(folder)}/${name}`))) {
        if (!this.watched.has(join(folder, name))) this.watched.set(join(folder, name), {});
      }
    }
  }
}
