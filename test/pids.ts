// Processes that a check or a command starts, known by the id that they write to a file.
import { readText } from "../src/base/files.ts";
import { until } from "./harness/until.ts";

export const pidIn = (file: string) => until(() => Number(readText(file)), file);

export function isAlive(pidFile: string) {
  const pid = Number(readText(pidFile));
  if (!pid) throw new Error(`No process has written ${pidFile}.`);
  try {
    // A process whose parent has died may linger as a zombie.
    return process.kill(pid, 0) && !/\) Z/.test(readText(`/proc/${pid}/stat`) ?? "");
  } catch {
    return false;
  }
}
