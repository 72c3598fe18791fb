import { join } from "node:path";
import { isInside, listFolder, realPath, relativePath } from "../base/files.ts";
import { counterpartOf, type Folder, type ProjectDirs, projectFolders, stateHome } from "../base/project-dirs.ts";
import { roleFolders } from "../config/roles/load.ts";
import { globalSettingsFile, SETTINGS_NAMES, settingsCandidates } from "../config/settings/load.ts";
import { BOARDS } from "../store/boards-folder.ts";
import { type Ruling, refuse, strictest } from "./ruling.ts";

const CONFIG_NAMES = ["opencode.json", "opencode.jsonc", "tui.json", "tui.jsonc"];
const CONFIG_FOLDERS = ["agent", "command", "mode", "plugin", "tool"].flatMap((name) => [name, `${name}s`]);

const filesIn = (folder: string): string[] => listFolder(folder).map((name) => join(folder, name));

/** The files that decide what the squad may do. */
export class Protected {
  constructor(
    private readonly dirs: ProjectDirs,
    private readonly packageRoot: string,
  ) {}

  /** The same files in a job's copy of the project. */
  in({ root, dir }: Folder): Protected {
    return new Protected({ ...this.dirs, root, dir }, this.packageRoot);
  }

  private get configFolders(): string[] {
    const extra = process.env.OPENCODE_CONFIG_DIR;
    return [
      this.dirs.config,
      ...(extra ? [extra] : []),
      ...projectFolders(this.dirs).map((folder) => join(folder, ".opencode")),
    ];
  }

  squadFiles(): string[] {
    return [
      globalSettingsFile(this.dirs),
      ...settingsCandidates(this.dirs),
      ...roleFolders(this.dirs).flatMap(filesIn),
    ];
  }

  configFiles(): string[] {
    const named = process.env.OPENCODE_CONFIG;
    return [
      ...(named ? [named] : []),
      ...[...projectFolders(this.dirs), ...this.configFolders].flatMap((folder) =>
        CONFIG_NAMES.map((name) => join(folder, name)),
      ),
      ...this.configFolders.flatMap((folder) =>
        listFolder(folder).flatMap((name) => (CONFIG_FOLDERS.includes(name) ? filesIn(join(folder, name)) : [])),
      ),
    ];
  }

  /** A file is judged by the name it is given and by where that leads, and a protected link protects its target. */
  writes(files: string[], copy?: Folder): Ruling {
    if (files.length === 0) return undefined;
    const { dirs, packageRoot } = this;
    const squadPlaces = [stateHome(), join(dirs.dir, BOARDS), ...roleFolders(dirs), ...this.squadFiles()];
    const installed = [
      join(dirs.config, "opencode-squad"),
      ...projectFolders(this.dirs).map((folder) => join(folder, ".opencode-squad")),
    ];
    const ownCode = [...installed, ...["agents", "skills", "commands", "dist"].map((name) => join(packageRoot, name))];
    const [squad, config] = [squadPlaces, [...this.configFolders, ...this.configFiles(), ...ownCode]].map(withTargets);
    return strictest(
      files
        .flatMap((file) => [file, realPath(file)])
        .map((file) => (copy ? counterpartOf(file, copy, dirs) : file))
        .map((file) => {
          const shown = relativePath(dirs.dir, file);
          const parts = relativePath(dirs.root, file).toLowerCase().split("/");
          const name = parts.at(-1) ?? "";
          const within = (places: string[] = []): boolean => places.some((folder) => isInside(folder, file));
          if (
            parts.includes(BOARDS) ||
            SETTINGS_NAMES.includes(name) ||
            /\.opencode\/squad(\/|$)/.test(parts.join("/")) ||
            within(squad)
          ) {
            return refuse(
              `${shown} belongs to the squad's boards, settings or roles, which only the plugin and the user write. Leave it; if it must change, say so in your answer.`,
            );
          }
          if (parts.indexOf(".git") > 0) return { ask: `a change inside the repository at ${shown}` };
          if (parts[0] === ".git") return refuse(`${shown} is inside the git directory. Leave it.`);
          const isConfig = name.startsWith("opencode.json") || parts.includes(".opencode") || within(config);
          return isConfig ? { ask: `a change to opencode's config, ${shown}`, covers: "config" as const } : undefined;
        }),
    );
  }
}

const withTargets = (paths: string[]): string[] => [
  ...new Set(
    paths.flatMap((path) => {
      try {
        return [path, realPath(path)];
      } catch {
        // A folder that the user cannot enter is not one that a role can write to.
        return [path];
      }
    }),
  ),
];
