import { dirname, join, resolve } from "node:path";
import ignore, { type Ignore } from "ignore";
import { readText, statOf } from "../base/files.ts";
import { askGit, splitNul } from "../base/git.ts";
import type { ProjectDirs } from "../base/project-dirs.ts";

/** Never looked at by a scan. */
export const UNTRACKED_FOLDERS = [".git", ".boards", "node_modules"];

const buildOutput = ignore({ allowRelativePaths: true }).add([
  ...["node_modules", "dist", "build", "_build", "out", "target", "obj", "bin", "coverage", "htmlcov", "tmp", "temp"],
  ...[".cache", ".*_cache", ".*-cache", ".*cache", "__pycache__", ".venv", "venv", ".tox", ".gradle", ".turbo"],
  ...[".next", ".nuxt", ".svelte-kit", ".nyc_output", ".coverage", "test-results", "*.egg-info"],
  ...["*.log", "*.pid", "*.tmp", "*.o", "*.a", "*.so", "*.class", "*.pyc", "*.map", "*.tsbuildinfo"],
  ...[".DS_Store", "Thumbs.db"],
]);

/** Of an ignored path: whether a tool made it, and can make it again. */
export const isBuildOutput = (path: string): boolean => buildOutput.ignores(path);

export const holdsPrivateKey = (text: string | Buffer): boolean =>
  text.includes("PRIVATE KEY-----") && /PRIVATE KEY-----(\s|\\[rn]|[+-])*[\w+/:-]{8}/.test(text.toString());

/** git's ignore rules, worked out in this process because an edit cannot wait for a spawn. */
export class Ignores {
  private readonly compiled = new Map<string, Ignore>();
  private excludes?: string[];
  private indexFile?: string;
  private tracked: { stamp?: number; paths: Set<string> } = { paths: new Set() };

  constructor(private readonly dirs: ProjectDirs) {}

  /** The user's global ignore file, then the repository's own. */
  excludeFiles(): string[] {
    const { root, config } = this.dirs;
    this.excludes ??= [
      askGit(root, "config", "--path", "core.excludesFile") ?? join(dirname(config), "git", "ignore"),
      askGit(root, "rev-parse", "--git-path", "info/exclude"),
    ].flatMap((file) => (file ? resolve(root, file) : []));
    return this.excludes;
  }

  /** git ignores only what it does not track. */
  committed(): Set<string> {
    const { root } = this.dirs;
    this.indexFile ??= resolve(root, askGit(root, "rev-parse", "--git-path", "index") ?? ".git/index");
    const stamp = statOf(this.indexFile)?.mtimeMs;
    if (stamp !== this.tracked.stamp)
      this.tracked = { stamp, paths: new Set(splitNul(askGit(root, "ls-files", "-ciz", "--exclude-standard") ?? "")) };
    return this.tracked.paths;
  }

  /** Reads each ignore file once, so take a new test for each call or scan. `texts` stand in for files on disk. */
  test(texts?: Map<string, string>): (path: string) => boolean {
    const loaded = new Map<string, Ignore | undefined>();
    const rulesIn = (folder: string): Ignore | undefined => {
      if (!loaded.has(folder)) {
        const files = [...(folder ? [] : this.excludeFiles()), join(this.dirs.root, folder, ".gitignore")];
        loaded.set(folder, this.compile(files.map((file) => texts?.get(file) ?? readText(file) ?? "").join("\n")));
      }
      return loaded.get(folder);
    };
    return (path) => {
      const parts = path.split("/");
      if (parts.some((part) => UNTRACKED_FOLDERS.includes(part))) return true;
      // The nearest file that speaks of the path decides.
      for (let depth = parts.length - (path.endsWith("/") ? 2 : 1); depth >= 0; depth--) {
        const found = rulesIn(parts.slice(0, depth).join("/"))?.test(parts.slice(depth).join("/"));
        if (found?.ignored || found?.unignored) return found.ignored && !this.committed().has(path);
      }
      return false;
    };
  }

  private compile(text: string): Ignore | undefined {
    if (!text.trim()) return undefined;
    const rules = this.compiled.get(text) ?? ignore({ ignorecase: false, allowRelativePaths: true }).add(text);
    this.compiled.set(text, rules);
    return rules;
  }
}
