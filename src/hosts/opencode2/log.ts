import { appendFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { statOf, withFolder } from "../../base/files.ts";
import { xdg } from "../../base/project-dirs.ts";

const MAX_BYTES = 2 ** 20;

export const dataFolder = (): string => join(xdg("XDG_DATA_HOME", ".local", "share"), "opencode");

/** A plugin cannot write to the host's log, so this one lies beside it. */
export function log(message: string, details: Record<string, unknown> = {}): void {
  const file = join(dataFolder(), "log", "squad.log");
  const fields = Object.entries(details).map(([key, value]) => `${key}=${value}`);
  try {
    if ((statOf(file)?.size ?? 0) > MAX_BYTES) renameSync(file, `${file}.old`);
    withFolder(file, () =>
      appendFileSync(file, `${new Date().toISOString()} ${JSON.stringify(message)} ${fields.join(" ")}\n`),
    );
  } catch {
    // There is nowhere left to say it.
  }
}
