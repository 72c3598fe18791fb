// The programs that some tests need and npm does not install.
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

const onPath = (...names: string[]) =>
  names.flatMap((name) => (process.env.PATH ?? "").split(delimiter).map((dir) => join(dir, name))).find(existsSync);

const ON_MACOS = ["/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"];

export const chromiumPath =
  process.env.CHROMIUM || onPath("google-chrome", "chromium", "chromium-browser") || ON_MACOS.find(existsSync);

export const hasTmux = onPath("tmux") !== undefined;
