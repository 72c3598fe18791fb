export type Language = "JavaScript" | "Python" | "Go";

export interface Project {
  /** Of the package: on npm for JavaScript, on conda-forge for Python, and for Go in Debian. */
  name: string;
  language: Language;
  /** The proof may be mended for what the tuning set shows. The other set is only measured. */
  set: "tuning" | "held-out";
  /** Releases in a row, the oldest first. */
  versions: string[];
  check: string;
  /** Tests that need files which the package does not ship. */
  without?: string[];
}

type Entry = [name: string, versions: string, check?: string, without?: string[]];

const TAPE = "tape 'test/*.js'";

const group = (set: Project["set"], language: Language, usual: string, entries: Entry[]): Project[] =>
  entries.map(([name, versions, check = usual, without]) => ({
    name,
    language,
    set,
    versions: versions.split(" "),
    check,
    without,
  }));

const NODE = "node --test";
const inDebian = (entries: string[]): Entry[] =>
  entries.map((entry) => [`golang-github-${entry.split(" ")[0]}-dev`, entry.replace(/^\S+ /, "")]);

export const PROJECTS: Project[] = [
  ...group("tuning", "JavaScript", TAPE, [
    ["minimist", "1.2.0 1.2.1 1.2.2 1.2.3 1.2.4 1.2.5 1.2.6 1.2.7 1.2.8"],
    ["qs", "6.17.1 6.17.2"],
    ["shell-quote", "1.9.0 1.10.0 1.11.0 1.12.0 1.12.1"],
    ["fastq", "1.17.0 1.17.1 1.18.0 1.19.0 1.19.1 1.20.0 1.20.1 1.20.2 1.20.3 1.20.4 1.20.5"],
    ["@fastify/error", "3.4.0 3.4.1 4.0.0 4.1.0 4.2.0 4.2.1 4.3.0 5.0.0", NODE],
    ["secure-json-parse", "2.5.0 2.6.0 2.7.0 3.0.0 3.0.1 3.0.2 4.0.0 4.1.0 4.1.1"],
    ["process-warning", "4.0.0 4.0.1 5.0.0 5.1.0 5.1.1 6.0.0", NODE],
    ["ent", "0.0.5 0.0.7 0.0.8 0.1.0 1.0.0 2.0.0 2.2.0 2.2.1 2.2.2"],
    ["safe-regex2", "5.0.0 5.1.0 5.1.1 5.1.2", NODE],
    ["mock-property", "1.0.3 1.1.0 1.1.1 1.1.2"],
  ]),
  ...group("tuning", "Python", "python3 -m pytest -q toolz", [
    ["pyflakes", "3.0.1 3.1.0 3.2.0 3.3.2 3.4.0", "python3 -m unittest", ["pyflakes/test/test_api.py"]],
    ["toolz", "0.11.1 0.11.2 0.12.0 0.12.1 1.0.0 1.1.0 1.2.0"],
  ]),
  ...group(
    "tuning",
    "Go",
    "go test ./...",
    inDebian([
      "hashicorp-go-version 1.2.0-1 1.3.0-1 1.6.0-1",
      "mattn-go-shellwords 1.0.10-2 1.0.12-1",
      "google-uuid 1.3.0-1 1.6.0-1",
      "dustin-go-humanize 1.0.0-3 1.0.1-1",
      "tidwall-match 1.0.3-1 1.1.1-2",
      "mitchellh-mapstructure 1.3.3-1 1.5.0-2 1.5.0+git20231216.8508981-1",
      "gorilla-schema 1.2.0-2 1.4.1-1",
      "go-test-deep 1.0.3-1 1.0.8-1",
      "jinzhu-now 1.1.1-1 1.1.5-1",
      "go-chi-cors 1.1.1-2 1.2.1-1",
    ]),
  ),
  ...group("held-out", "JavaScript", TAPE, [
    ["fast-uri", "4.1.3 4.1.4 4.1.5 4.2.0 4.2.1 4.2.2 4.2.3 4.2.4"],
    ["json-stable-stringify", "0.1.2 0.1.3 1.0.0 1.0.1 1.0.2 1.1.0 1.1.1 1.2.0 1.2.1 1.3.0"],
    ["protocol-buffers-schema", "2.2.0 3.1.0 3.1.1 3.3.0 3.3.1 3.3.2 3.3.3"],
    ["deep-is", "0.1.0 0.1.1"],
    ["@fastify/proxy-addr", "5.1.2 5.1.3", NODE],
    ["@fastify/accept-negotiator", "2.1.2 2.1.3", NODE],
  ]),
  ...group(
    "held-out",
    "Go",
    "go test ./...",
    inDebian([
      "gorilla-css 1.0.0-2 1.0.1-1",
      "creasty-defaults 1.6.0-3 1.7.0-1",
      "iancoleman-strcase 0.2.0-3 0.3.0-1",
      "moby-patternmatcher 0.5.0-2 0.6.0-1",
      "rs-xid 1.4.0-1 1.6.0-1",
      "jedisct1-go-dnsstamps 0.1.3-1 0.1.4-1",
    ]),
  ),
];

/** `ONLY` names sets, languages or packages. */
export function chosenProjects(): Project[] {
  const only = process.env.ONLY?.split(",");
  return PROJECTS.filter(({ set, language, name }) => !only || [set, language, name].some((one) => only.includes(one)));
}
