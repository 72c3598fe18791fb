import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { parse } from "unbash";
import { ancestorsOf, attempt, isInside, readText, realPath, relativePath } from "../base/files.ts";
import { OWN_CACHE } from "../edits/caches.ts";
import { pythonVariables } from "./python-imports.ts";
import { mentionsOf, withSlashes } from "./repoint.ts";

/** The paths in a text that reach the folder through a link, as `$PWD` may. */
const aliasesIn = (text: string, folder: string): string[] =>
  (text.match(/(?<![\w./~-])\/[^\s"'`:;,()<>|&]+/g) ?? [])
    .flatMap((path) => ancestorsOf(resolve(path)))
    .filter((path) => path !== folder && attempt(() => realPath(path)) === folder);

/** In a shared build folder, Cargo takes one copy's build for another's. */
function cargoVariables(to: string, env: NodeJS.ProcessEnv): Record<string, string> {
  const configs = [...ancestorsOf(to).map((dir) => join(dir, ".cargo")), env.CARGO_HOME ?? join(homedir(), ".cargo")];
  const configured = (key: string): string[] =>
    configs.flatMap((folder) =>
      ["config", "config.toml"].flatMap((name) => {
        const text = attempt(() => readText(join(folder, name)));
        const value = text?.match(new RegExp(`^[^#\\n]*\\b${key}\\s*=\\s*["']([^"']+)`, "m"))?.[1];
        return value ? resolve(value.startsWith("{") ? homedir() : dirname(folder), value) : [];
      }),
    );
  const chosen = {
    CARGO_TARGET_DIR: env.CARGO_TARGET_DIR || env.CARGO_BUILD_TARGET_DIR || configured("target-dir")[0],
    CARGO_BUILD_BUILD_DIR: env.CARGO_BUILD_BUILD_DIR || configured("build-dir")[0],
  };
  const shared = Object.entries(chosen).filter(([, folder]) => folder && !isInside(to, resolve(to, folder)));
  return Object.fromEntries(shared.map(([name]) => [name, join(to, OWN_CACHE, "cargo")]));
}

/** The variables that must change for a command to run the copy's code. */
export function environmentFor(from: string, to: string, env: NodeJS.ProcessEnv): Record<string, string> {
  const variables = Object.entries(env).filter(([name]) => !/^(OPENCODE_|XDG_|HOME$|USERPROFILE$)/.test(name));
  const mentions = mentionsOf({ from, to }, aliasesIn(variables.map(([, value]) => value).join("\n"), from));
  const changed: Record<string, string> = {};
  for (const [name, value = ""] of variables) {
    const moved = value.replace(mentions, () => to);
    if (moved !== value) changed[name] = moved;
  }
  // These link what they install to a store, and so to the user's own files.
  if (existsSync(join(to, "pnpm-lock.yaml"))) changed.npm_config_package_import_method = "clone-or-copy";
  if (existsSync(join(to, "uv.lock"))) changed.UV_LINK_MODE = "copy";
  const next = { ...env, ...changed };
  return { ...changed, ...cargoVariables(to, next), ...pythonVariables({ from, to }, next.PYTHONPATH) };
}

interface ShellNode {
  type?: string;
  pos: number;
  end: number;
  toJSON?(): object;
}

/** The innermost word, or quoted part of one, around an offset. */
function partAt(node: unknown, offset: number): ShellNode | undefined {
  if (typeof node !== "object" || node === null) return undefined;
  const part = node as ShellNode;
  // Some fields of the tree are getters, which only `toJSON` lists.
  const inner = Object.values(part.toJSON?.() ?? part).map((child) => partAt(child, offset));
  const isAround =
    /^(Word|SingleQuoted|DoubleQuoted)$/.test(part.type ?? "") && part.pos <= offset && offset < part.end;
  return inner.find(Boolean) ?? (isAround ? part : undefined);
}

/** A path as it must be written at this offset of a shell line. */
function quoted(path: string, line: string, offset: number): string {
  if (/^[\w./:+@-]+$/.test(path)) return path;
  const escaped = (text: string): string => text.replace(/["$`\\]/g, "\\$&");
  const part = partAt(parse(line), offset);
  if (!part || part.type === "Word") return `"${escaped(path)}"`;
  const isScript = /(sh\s+-\w*c|\beval)\s+$/.test(line.slice(0, part.pos));
  const text = isScript ? quoted(path, line.slice(part.pos + 1, part.end - 1), offset - part.pos - 1) : path;
  return part.type === "SingleQuoted" ? text.replaceAll("'", "'\\''") : escaped(text);
}

/** A shell line that names the user's folder, pointed at the copy. */
export function inWorkspace(from: string, to: string, shellLine: string): string {
  const home = realPath(homedir());
  const homeNames = isInside(home, from) && home !== from ? ["~", "$HOME", `\${HOME}`] : [];
  const otherNames = [...homeNames.map((name) => `${name}/${relativePath(home, from)}`), ...aliasesIn(shellLine, from)];
  return shellLine.replace(mentionsOf({ from, to }, otherNames), (mention: string, offset: number) => {
    const [before, after] = [shellLine.slice(0, offset), shellLine.slice(offset + mention.length)];
    // Such a line asks where it runs, and must get a true answer.
    const isCompared = /\s[!=]?=\s+["']?$/.test(before) || /^[^\s`);&|]*\s+[!=]?=\s/.test(after);
    return isCompared ? mention : quoted(withSlashes(to), shellLine, offset);
  });
}
