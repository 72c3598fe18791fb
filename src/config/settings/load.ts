import { existsSync } from "node:fs";
import { join } from "node:path";
import { findNodeAtLocation, type ParseError, parse, parseTree } from "jsonc-parser";
import { ancestorsOf } from "../../base/files.ts";
import { globalFolders, type ProjectDirs } from "../../base/project-dirs.ts";
import { messageOf } from "../../base/text.ts";
import { distrustedFiles, trustedText } from "../../store/distrust.ts";
import { causeOf, lineAt } from "./jsonc-fault.ts";
import { type Settings, settingsSchema } from "./schema.ts";

export const SETTINGS_NAMES = [".squad.json", ".ocat.json"];

export interface LoadedSettings {
  settings: Settings;
  /** The files that were read, weakest first. */
  files: string[];
  /** Each names its file, line and cause. While there is one, no job starts. */
  faults: string[];
}

// Compiling a validator costs more than the few runs that it would speed up.
const ONCE = { jitless: true };

type Layer = { value: unknown; faults: string[] };

/** Nearest first. Only the first that exists is read. */
export const projectSettingsFiles = ({ dir }: Pick<ProjectDirs, "dir">): string[] =>
  ancestorsOf(dir).flatMap((folder) => SETTINGS_NAMES.map((name) => join(folder, name)));

const globalSettingsFiles = (dirs: ProjectDirs): string[] =>
  globalFolders(dirs).map((folder) => join(folder, "squad.json"));

/** The strongest of the global ones. */
export const globalSettingsFile = (dirs: ProjectDirs): string =>
  join(globalFolders(dirs).at(-1) ?? dirs.config, "squad.json");

/** Every file that would be read if it were there. */
export const settingsCandidates = (dirs: ProjectDirs): string[] => [
  ...globalSettingsFiles(dirs),
  ...projectSettingsFiles(dirs),
];

/** A broken layer is left out whole and reported; the others, and with them the guards, stay in force. */
export function loadSettings(dirs: ProjectDirs, options: unknown = {}): LoadedSettings {
  const distrusted = distrustedFiles();
  const exists = (file: string): boolean =>
    distrusted.includes(file) ? trustedText(file) !== undefined : existsSync(file);
  const files = [...globalSettingsFiles(dirs), projectSettingsFiles(dirs).find(exists)].filter(
    (file): file is string => file !== undefined && exists(file),
  );
  const layers = [validate(options, () => "the plugin's options in opencode's config"), ...files.map(readLayer)];
  const sound = layers.filter((layer) => layer.faults.length === 0).map((layer) => layer.value);
  const settings = settingsSchema.parse(sound.reduce(merge, {}), ONCE);
  for (const { apiKey } of Object.values(settings.providers)) {
    // A short key is a placeholder for a local server, and hiding it would garble ordinary text.
    const key = resolveKey(apiKey);
    if (key && key.length >= 8) dirs.keys.add(key);
  }
  return { settings, files, faults: layers.flatMap((layer) => layer.faults) };
}

export const resolveKey = (apiKey?: string): string | undefined =>
  apiKey?.replace(/\{env:([^}]+)\}/g, (_, name: string) => process.env[name] ?? "");

function readLayer(file: string): Layer {
  let text: string;
  try {
    text = trustedText(file) ?? "";
  } catch (error) {
    return { value: {}, faults: [`${file}: ${messageOf(error)}`] };
  }
  if (text.includes("\0")) return { value: {}, faults: [`${file}:1: this is not UTF-8 text; save it as UTF-8`] };
  const at = (offset = 0): string => `${file}:${lineAt(text, offset)}`;
  const errors: ParseError[] = [];
  const value: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [error] = errors;
  if (error) return { value: {}, faults: [`${at(error.offset)}: ${causeOf(error)}`] };
  return validate(value ?? {}, (path) => {
    const tree = parseTree(text);
    return at(tree && findNodeAtLocation(tree, path)?.offset);
  });
}

function validate(value: unknown, where: (path: (string | number)[]) => string): Layer {
  const faults = (settingsSchema.safeParse(value, ONCE).error?.issues ?? []).flatMap((issue) => {
    const path = issue.path as (string | number)[];
    if (issue.code !== "unrecognized_keys") return `${where(path)}: ${path.join(".") || "settings"}: ${issue.message}`;
    return issue.keys.map((key) => `${where([...path, key])}: unknown setting "${[...path, key].join(".")}"`);
  });
  return { value, faults };
}

const isTable = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

function merge(weak: unknown, strong: unknown): unknown {
  if (!isTable(weak) || !isTable(strong)) return strong;
  return {
    ...weak,
    ...Object.fromEntries(Object.entries(strong).map(([key, value]) => [key, merge(weak[key], value)])),
  };
}
