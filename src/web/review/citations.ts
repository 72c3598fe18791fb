import { relativePath } from "../../base/files.ts";
import { type Hunk, hunksOf, movedLine, splitPatch } from "../../base/patch.ts";
import { isTestFile } from "../../proof/file-kinds.ts";
import type { Repository } from "../../workspace/repository.ts";

/** A file, or a line of it, in the commit under review. */
export interface CodeLocation {
  path: string;
  line?: number;
  /** The number that the line had, if it has been changed since it was pointed at. */
  changedLine?: number;
}

const MAX_CITATION_CHARS = 4000;

/** Finds in the commit under review what warnings and reviewers point at. */
export class Citations {
  private readonly hunks = new Map<string, Promise<Map<string, Hunk[]>>>();

  constructor(
    private readonly repository: Repository,
    private readonly commit: string,
    /** Every name by which a file may be called, with its path now. */
    private readonly paths: Map<string, string>,
  ) {}

  /** A reviewer may count from the folder that the host is opened in. */
  private pathOf(name: string): string | undefined {
    const { root, dir } = this.repository.dirs;
    const plain = name.replace(/^\.\/|\.$/g, "");
    return this.paths.get(plain) ?? this.paths.get(`${relativePath(root, dir)}/${plain}`);
  }

  private locationOf(cited: string): CodeLocation | undefined {
    const [, name = "", line] = /^(.*?)(?::(\d+)(?:[-:]\d+)?[.:]?)?$/s.exec(cited) ?? [];
    const path = this.pathOf(name);
    return path === undefined ? undefined : { path, line: Number(line) || undefined };
  }

  /** A later stage may have moved the line. If it has changed it, only the file is left. */
  private async moved({ path, line }: CodeLocation, from = this.commit): Promise<CodeLocation> {
    if (!line || from === this.commit) return { path, line };
    const hunks = this.hunks.get(from) ?? this.hunksSince(from);
    this.hunks.set(from, hunks);
    const now = movedLine((await hunks).get(path) ?? [], line);
    return now ? { path, line: now } : { path, changedLine: line };
  }

  private async hunksSince(from: string): Promise<Map<string, Hunk[]>> {
    // A stage that was merged on another machine has no commit here.
    if (!(await this.repository.has(from))) return new Map();
    const patch = await this.repository.git(["diff-tree", "-p", "-M", "-U0", from, this.commit]);
    return new Map(splitPatch(patch).map(({ path, text }) => [path, hunksOf(text)]));
  }

  /** The files and lines that a text names, where `from` is the commit that it was written about. */
  named(text: string, from?: string): Promise<CodeLocation[]> {
    const short = text.slice(0, MAX_CITATION_CHARS).trim();
    // A path with spaces or brackets is found where it is the whole text, or is quoted.
    const cited = [short, ...short.split(/[`'"]/), ...short.split(/[\s`'"(),;]+/)];
    const locations = [...new Set(cited)].flatMap((one) => this.locationOf(one) ?? []);
    return Promise.all(locations.map((location) => this.moved(location, from)));
  }

  /** The tests that a text names in quotes, wherever they stand. */
  async tests(text: string): Promise<CodeLocation[]> {
    const quoted = [...text.slice(0, MAX_CITATION_CHARS).matchAll(/[`"]([^`"\n\0]{4,200})[`"]/g)];
    const names = quoted.map(([, name = ""]) => name.split(/ > |::/).at(-1) ?? "").filter((name) => name.length >= 4);
    if (names.length === 0) return [];
    // As a test's title, or as the name of a function that is declared.
    const forms = names.flatMap((name) => [
      `"${name}"`,
      `'${name}'`,
      ...["def", "fn", "func", "void"].map((word) => `${word} ${name}(`),
    ]);
    const args = ["grep", "-z", "-n", "-I", "-F", "-f", "-", this.commit];
    const found = await this.repository.git(args, { input: forms.join("\n"), accept: [1] });
    return [...found.matchAll(/^\w+:([^\0\n]+)\0(\d+)\0/gm)]
      .map(([, path = "", line]) => ({ path, line: Number(line) }))
      .filter(({ path }) => isTestFile(path));
  }
}
