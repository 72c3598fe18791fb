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

export const PROJECTS: Project[] = [
  ...group("tuning", "JavaScript", TAPE, [
    ["minimist", "1.1.0 1.1.1 1.1.2 1.1.3 1.2.0 1.2.1 1.2.2 1.2.3 1.2.4 1.2.5 1.2.6 1.2.7 1.2.8"],
    ["qs", "6.17.1 6.17.2"],
    ["shell-quote", "1.8.4 1.9.0 1.10.0 1.11.0 1.12.0 1.12.1"],
    ["fastq", "1.17.0 1.17.1 1.18.0 1.19.0 1.19.1 1.20.0 1.20.1 1.20.2 1.20.3 1.20.4 1.20.5"],
    ["@fastify/error", "3.4.0 3.4.1 4.0.0 4.1.0 4.2.0 4.2.1 4.3.0 5.0.0", "node --test"],
  ]),
  ...group("tuning", "Python", "python3 -m pytest -q toolz", [
    ["pyflakes", "3.3.2 3.4.0", "python3 -m unittest", ["pyflakes/test/test_api.py"]],
    ["toolz", "0.11.1 0.11.2 0.12.0 0.12.1 1.0.0 1.1.0 1.2.0"],
  ]),
  ...group("tuning", "Go", "go test ./...", [
    ["golang-github-hashicorp-go-version-dev", "1.2.0-1 1.3.0-1 1.6.0-1"],
    ["golang-github-mattn-go-shellwords-dev", "1.0.10-2 1.0.12-1"],
    ["golang-github-google-uuid-dev", "1.3.0-1 1.6.0-1"],
    ["golang-github-dustin-go-humanize-dev", "1.0.0-3 1.0.1-1"],
    ["golang-github-tidwall-match-dev", "1.0.3-1 1.1.1-2"],
  ]),
  ...group("held-out", "JavaScript", TAPE, [
    ["secure-json-parse", "2.5.0 2.6.0 2.7.0 3.0.0 3.0.1 3.0.2 4.0.0 4.1.0 4.1.1"],
    ["@fastify/deepmerge", "2.0.1 2.0.2 3.0.0 3.1.0 3.2.0 3.2.1 3.2.2 3.2.4 4.0.0"],
    ["process-warning", "4.0.0 4.0.1 5.0.0 5.1.0 5.1.1 6.0.0", "node --test"],
    ["@fastify/accept-negotiator", "2.0.0 2.0.1 2.1.0 2.1.1 2.1.2 2.1.3", "node --test"],
  ]),
  ...group("held-out", "Go", "go test ./...", [
    ["golang-github-mitchellh-mapstructure-dev", "1.3.3-1 1.5.0-2 1.5.0+git20231216.8508981-1"],
    ["golang-github-gorilla-schema-dev", "1.2.0-2 1.4.1-1"],
  ]),
];
