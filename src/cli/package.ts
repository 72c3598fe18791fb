import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { readJson } from "../base/files.ts";
import { shellWord } from "./terminal.ts";

export const NAME = "opencode-squad";

/** This code runs from the bundle in `dist/`. */
export const packageRoot = fileURLToPath(new URL("..", import.meta.url));

export interface Manifest {
  name: string;
  version: string;
  files: string[];
  scripts?: object;
  devDependencies?: object;
}

export const manifestOf = (folder: string): Manifest | undefined => readJson(join(folder, "package.json"));

export const CLI_FILE = "dist/cli.js";

/** Under npm or npx, the bin is on the PATH only for this one run. */
export const isOnPath = (): boolean => basename(process.argv[1] ?? "") === NAME && !process.env.npm_command;

/** What the user must type to run this CLI again. */
export const ownCommand = (root = packageRoot): string =>
  isOnPath() ? NAME : `node ${shellWord(join(root, CLI_FILE))}`;
