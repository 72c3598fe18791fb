// The programs that some tests need and npm does not install.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

const allOnPath = (...names: string[]) =>
  names.flatMap((name) => (process.env.PATH ?? "").split(delimiter).map((dir) => join(dir, name))).filter(existsSync);

const onPath = (...names: string[]): string | undefined => allOnPath(...names)[0];

const ON_MACOS = ["/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"];

export const chromiumPath =
  process.env.CHROMIUM || onPath("google-chrome", "chromium", "chromium-browser") || ON_MACOS.find(existsSync);

export const hasTmux = onPath("tmux") !== undefined;
export const hasCargo = onPath("cargo") !== undefined;
export const hasGo = onPath("go") !== undefined;
export const hasGitLfs = onPath("git-lfs") !== undefined;
export const hasMake = onPath("make") !== undefined;

// Editable wheels came with setuptools 64, which needed the wheel package until 70.1.
const CAN_INSTALL = `import setuptools.command.editable_wheel, pip, venv
try: import setuptools.command.bdist_wheel
except ImportError: import wheel`;

/** A Python that can install a package editable without a network. A function, since finding out takes a second. */
export const findPython = () => allOnPath("python3").find((path) => spawnSync(path, ["-c", CAN_INSTALL]).status === 0);
