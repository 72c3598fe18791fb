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
    ["fast-uri", "4.1.3 4.1.4 4.1.5 4.2.0 4.2.1 4.2.2 4.2.3 4.2.4"],
    ["json-stable-stringify", "0.1.2 0.1.3 1.0.0 1.0.1 1.0.2 1.1.0 1.1.1 1.2.0 1.2.1 1.3.0"],
    ["protocol-buffers-schema", "2.2.0 3.1.0 3.1.1 3.3.0 3.3.1 3.3.2 3.3.3"],
    ["deep-is", "0.1.0 0.1.1"],
    ["@fastify/proxy-addr", "5.1.2 5.1.3", NODE],
    ["@fastify/accept-negotiator", "2.1.2 2.1.3", NODE],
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
      "gorilla-css 1.0.0-2 1.0.1-1",
      "creasty-defaults 1.6.0-3 1.7.0-1",
      "iancoleman-strcase 0.2.0-3 0.3.0-1",
      "moby-patternmatcher 0.5.0-2 0.6.0-1",
      "rs-xid 1.4.0-1 1.6.0-1",
      "jedisct1-go-dnsstamps 0.1.3-1 0.1.4-1",
    ]),
  ),
  ...group("held-out", "JavaScript", TAPE, [
    ["is-callable", "1.2.2 1.2.3 1.2.4 1.2.5 1.2.6 1.2.7"],
    ["es-to-primitive", "1.2.1 1.3.0 1.3.1 1.3.2 1.3.3 1.3.4"],
    ["fast-json-stable-stringify", "1.0.2 2.0.0 2.1.0"],
    ["text-table", "0.0.0 0.0.1 0.1.0 0.1.1 0.2.0"],
    ["fast-content-type-parse", "1.1.0 2.0.0 2.0.1 3.0.0 4.0.0 4.0.1", NODE],
    ["json-schema-ref-resolver", "1.0.1 2.0.1 3.0.0 3.0.1 4.0.0", NODE],
    ["side-channel", "1.0.3 1.0.4 1.0.5 1.0.6 1.1.0 1.1.1"],
    ["dotignore", "0.0.0 0.0.1 0.1.0 0.1.1 0.1.2"],
    ["function-bind", "0.1.0 1.0.0 1.0.2 1.1.0 1.1.1 1.1.2"],
    ["is-string", "1.0.4 1.0.5 1.0.6 1.0.7 1.1.0 1.1.1"],
    ["is-symbol", "1.0.1 1.0.2 1.0.3 1.0.4 1.1.0 1.1.1"],
    ["is-typed-array", "1.1.10 1.1.11 1.1.12 1.1.13 1.1.14 1.1.15"],
    ["for-each", "0.1.0 0.3.1 0.3.2 0.3.3 0.3.4 0.3.5"],
    ["simple-concat", "1.0.0 1.0.1"],
    ["hat", "0.0.1 0.0.2 0.0.3"],
  ]),
  ...group("held-out", "Python", "python3 -m pytest -q simplejson", [["simplejson", "3.20.2 4.1.0 4.1.1 4.2.0"]]),
  ...group(
    "held-out",
    "Go",
    "go test ./...",
    inDebian([
      "bits-and-blooms-bitset 1.2.2-1 1.13.0-1",
      "gofrs-uuid 3.2.0-2 4.3.1-1 5.3.2-1",
      "git-lfs-wildmatch 1.0.4-1 2.0.1-1",
      "gosuri-uilive 0.0~git20170323.ac356e6-1.1 0.0.4-1",
      "dchest-uniuri 0.0~git20200228.7aecb25-1 0.0~git20221007.a87ec9d-1",
      "google-btree 1.0.0-1 1.0.1-1",
      "a8m-tree 0.0~git20201026.fce18e2-1 0.0~git20240104.2c8764a-1",
      "joho-godotenv 1.2.0+git20180115.6bb0851-1 1.5.1-1",
      "go-errors-errors 1.0.1-4 1.5.1-1",
      "makenowjust-heredoc 0.0~git20140704.0.1d91351-1.1 1.0.0-1",
      "erikdubbelboer-gspt 0.0~git20161002.0.6ce3e9d-1 0.0~git20210805.ce36a51-1",
      "hashicorp-go-slug 0.5.0-2 0.9.1-2",
      "marekm4-color-extractor 1.2.0-2 1.2.1-1",
      "matryer-is 1.4.0-1 1.4.1-1",
      "deckarep-golang-set 1.5-2 2.7.0-1",
      "git-lfs-go-netrc 0.0~git20180525.e0e9ca4-1.1 0.0~git20210914.f0c862d-1",
      "shopspring-decimal 1.2.0-2 1.3.1-1",
    ]),
  ),
];

/** `ONLY` names sets, languages or packages. */
export function chosenProjects(): Project[] {
  const only = process.env.ONLY?.split(",");
  return PROJECTS.filter(({ set, language, name }) => !only || [set, language, name].some((one) => only.includes(one)));
}
