import { dirname, join, resolve } from "node:path";
import { isInside, realPath, relativePath } from "../base/files.ts";
import type { Rule } from "../base/host.ts";
import { counterpartOf, type Folder, type ProjectDirs } from "../base/project-dirs.ts";
import { actionFor } from "../config/roles/rules.ts";
import { type Ruling, refuse, strictest } from "./ruling.ts";
import type { SimpleCommand } from "./shell-parse.ts";

/** The user's own rules, applied again here because an "always" or a link gets round the host's check. */
export class UserRules {
  /** Each set has a veto: an agent's own, and those of the agents that spawned it. */
  constructor(
    private readonly dirs: ProjectDirs,
    private readonly sets: Rule[][],
    /** Where the agent works. A rule about a file of the user's holds for its copy too. */
    private readonly folder: Folder = dirs,
  ) {}

  on(permission: string, subject: string): Ruling {
    return strictest(
      this.sets.map((rules) => ruleOn(actionFor(rules, permission, subject), `${permission} "${subject}"`)),
    );
  }

  /** The host asks about a command as it is written. Its bare form, or one inside it, answers only to rules that name it. */
  onCommand({ program, args, written }: SimpleCommand): Ruling {
    const bare = [program, ...args].join(" ");
    const asWritten = written ? this.on("bash", written) : undefined;
    const named = this.sets.map((rules) => {
      const last = rules.findLast((rule) => actionFor([rule], "bash", bare));
      return last?.pattern === "*" ? undefined : ruleOn(last?.action, `bash "${bare}"`);
    });
    const ruling = strictest([asWritten, ...named]);
    return ruling?.ask && asWritten ? undefined : ruling;
  }

  /** A search's output, without the matches in files that may not be read. */
  filterMatches(output: string): string {
    return output.replace(/^(\S.*):\n(?: {2}Line .*\n?)+/gm, (block, path: string) =>
      this.onFiles("read", [resolve(this.folder.dir, path)])?.refuse
        ? `${path}: [hidden by the user's rules]\n`
        : block,
    );
  }

  onFiles(permission: string, files: string[]): Ruling {
    const { root, dir } = this.dirs;
    return strictest(
      files
        .flatMap((file) => [...new Set([file, realPath(file)])])
        .map((file) => counterpartOf(file, this.folder, this.dirs))
        .flatMap((file) => {
          const shown = relativePath(root, file);
          // Hosts match a path relative to the worktree, the project folder or the root of the disk; users also write it whole.
          const names = [shown, relativePath(dir, file), file, file.slice(1)];
          return this.sets.map((rules) => {
            const last = rules.findLast((rule) => names.some((name) => actionFor([rule], permission, name)));
            return ruleOn(last?.action, `${permission} "${shown}"`);
          });
        }),
    );
  }

  /** For a path inside the project that leads out of it, which the host takes for an inner one. */
  onEscapes(files: string[]): Ruling {
    const { root } = this.folder;
    const targets = files
      .filter((file) => isInside(root, file))
      .map(realPath)
      .filter((file) => !isInside(root, file));
    return strictest(
      targets.flatMap((target) =>
        this.sets.map((rules) =>
          ruleOn(actionFor(rules, "external_directory", join(dirname(target), "*")), `the folder of ${target}`),
        ),
      ),
    );
  }
}

function ruleOn(action: Rule["action"] | undefined, what: string): Ruling {
  if (action === "deny")
    return refuse(
      `the user's rules deny ${what}. Do not look for another way to it; do without, or say that you are blocked.`,
    );
  return action === "ask" ? { ask: what } : undefined;
}
