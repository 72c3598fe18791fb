import { join, resolve } from "node:path";
import { attempt, listFolder, readText, statOf } from "../base/files.ts";

/** Where Maven and Gradle put them. */
const FOLDERS = ["target/surefire-reports", "target/failsafe-reports", "build/test-results/test"];
/** A file's time comes from a coarser clock. */
const SLACK_MS = 10;

/** The JUnit reports that a check has written in `dir`: in the usual places, or where its command says. */
export function reportsWritten(dir: string, command: string, sinceMs: number): string {
  const usual = FOLDERS.flatMap((folder) => listFolder(join(dir, folder)).map((name) => join(folder, name)));
  const names = [...usual, "junit.xml", ...command.split(/[\s="';]/)].filter((name) => name.endsWith(".xml"));
  const isNew = (path: string): boolean => {
    const stat = attempt(() => statOf(path));
    return Boolean(stat?.isFile() && stat.mtimeMs >= sinceMs - SLACK_MS);
  };
  return [...new Set(names.map((name) => resolve(dir, name)))].filter(isNew).map(readText).join("\n");
}
