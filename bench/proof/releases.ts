/** Published releases, fetched once into a cache that is never committed. */
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { tempFolder } from "../../test/harness/sandbox.ts";
import type { Language, Project } from "./projects.ts";

/** By path. Read as latin1, so that every byte survives. */
export type Files = Record<string, string>;

export const HERE = fileURLToPath(new URL(".", import.meta.url));
const CACHE = join(HERE, ".cache");
const SUITES = ["bullseye", "bookworm", "trixie"];

const exec = (cwd: string, [program, ...args]: string[], env = {}) =>
  execFileSync(program, args, { cwd, env: { ...process.env, ...env }, encoding: "utf8", stdio: "pipe" }).trim();

const pathsIn = (dir: string) => readdirSync(dir, { recursive: true, encoding: "utf8" }).sort();

/** apt with package lists of its own, from the machine's usual mirror. */
function apt(): string[] {
  const home = join(CACHE, "apt");
  const options = [`Dir::Etc::sourcelist=${home}/list`, "Dir::Etc::sourceparts=-", `Dir::State::lists=${home}/lists`];
  const command = ["apt-get", ...[...options, `Dir::Cache=${home}`].flatMap((option) => ["-o", option])];
  if (existsSync(join(home, "pkgcache.bin"))) return command;
  const [mirror] = exec(HERE, ["apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian"]).split("\n");
  const key = "[signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]";
  mkdirSync(join(home, "lists", "partial"), { recursive: true });
  writeFileSync(join(home, "list"), SUITES.map((suite) => `deb ${key} ${mirror} ${suite} main\n`).join(""));
  exec(home, [...command, "update"]);
  return command;
}

/** Each unpacks a release in `dir`, and gives the folder of its sources. */
const FETCHERS: Record<Language, (dir: string, name: string, version: string) => string> = {
  JavaScript(dir, name, version) {
    exec(dir, ["tar", "-xf", exec(dir, ["npm", "pack", "--silent", "--ignore-scripts", `${name}@${version}`])]);
    return join(dir, "package");
  },
  Python(dir, name, version) {
    const CONDA_PKGS_DIRS = join(CACHE, "conda");
    const options = ["-qy", "-p", join(dir, "env"), "-c", "conda-forge", "--no-deps", "--download-only"];
    exec(dir, ["micromamba", "create", ...options, `${name}==${version}`], { CONDA_PKGS_DIRS });
    const isIt = (path: string) => path.includes(`${name}-${version}-`) && path.endsWith("site-packages");
    return join(CONDA_PKGS_DIRS, pathsIn(CONDA_PKGS_DIRS).find(isIt));
  },
  Go(dir, name, version) {
    exec(dir, [...apt(), "download", `${name}=${version}`]);
    exec(dir, ["dpkg-deb", "-x", readdirSync(dir)[0], "."]);
    const [top] = pathsIn(dir)
      .filter((path) => path.startsWith("usr/share/gocode/") && path.endsWith(".go"))
      .map(dirname)
      .sort((a, b) => a.length - b.length);
    const manifest = join(dir, top, "go.mod");
    if (!existsSync(manifest)) writeFileSync(manifest, `module ${top.replace("usr/share/gocode/src/", "")}\n`);
    return join(dir, top);
  },
};

export function release({ name, language, check, without = [] }: Project, version: string): Files {
  const dir = join(CACHE, name, version);
  if (!existsSync(dir))
    cpSync(FETCHERS[language](tempFolder("fetch"), name, version), dir, { recursive: true, dereference: true });
  const paths = pathsIn(dir).filter(
    (path) => statSync(join(dir, path)).isFile() && !/\.(dist|egg)-info|\.pyc$/.test(path) && !without.includes(path),
  );
  return {
    ...Object.fromEntries(paths.map((path) => [path, readFileSync(join(dir, path), "latin1")])),
    ".gitignore": "__pycache__\n.pytest_cache\n",
    "check.sh": `echo >> "$CHECK_RUNS"\n${check}\n`,
  };
}

/** The test runners and Stryker. */
export const installTools = () => exec(HERE, ["npm", "install", "--no-save", "--ignore-scripts", "--loglevel=error"]);
