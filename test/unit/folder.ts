import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { onTestFinished, vi } from "vitest";
import { openProject } from "../../src/runner/project.ts";

/** A project folder with a home of its own, opened without a host. */
export function tempProject(files: Record<string, string | Buffer> = {}) {
  const top = realpathSync(mkdtempSync(join(tmpdir(), "squad-unit-")));
  const dir = join(top, "project");
  mkdirSync(dir);
  for (const name of ["XDG_STATE_HOME", "XDG_CONFIG_HOME"]) vi.stubEnv(name, join(top, name));
  onTestFinished(() => {
    vi.unstubAllEnvs();
    rmSync(top, { recursive: true, force: true, maxRetries: 5 });
  });
  const write = (path: string, content: string | Buffer) => {
    mkdirSync(dirname(resolve(dir, path)), { recursive: true });
    writeFileSync(resolve(dir, path), content);
  };
  for (const [path, content] of Object.entries(files)) write(path, content);
  return { ...openProject(dir), dir, write, read: (path: string) => readFileSync(resolve(dir, path), "utf8") };
}
