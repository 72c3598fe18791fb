import { execFileSync, spawn } from "node:child_process";
import { createHash } from "node:crypto";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { onTestFinished, vi } from "vitest";
import { locate } from "../../src/base/project-dirs.ts";
import { takeBase } from "../../src/workspace/base.ts";
import { Repository } from "../../src/workspace/repository.ts";
import { Copy } from "../../src/workspace/workspace.ts";

type Files = Record<string, string | Buffer | null>;

/** Permissions do not stop root. */
export const isRoot = process.getuid?.() === 0;

export function folderAt(root: string) {
  const path = (name: string) => resolve(root, name);
  const sh = (line: string) => execFileSync("sh", ["-ec", line], { cwd: root, encoding: "utf8", stdio: "pipe" }).trim();
  /** `null` deletes a file. */
  const write = (files: Files) => {
    for (const [name, content] of Object.entries(files)) {
      if (content === null) fs.rmSync(path(name), { recursive: true, force: true });
      else {
        fs.mkdirSync(dirname(path(name)), { recursive: true });
        fs.writeFileSync(path(name), content);
      }
    }
  };
  const read = (name: string) => (fs.existsSync(path(name)) ? fs.readFileSync(path(name), "utf8") : null);
  const walk = (folder: string): string[] =>
    fs
      .readdirSync(path(folder), { withFileTypes: true })
      .flatMap((entry) => [join(folder, entry.name), ...(entry.isDirectory() ? walk(join(folder, entry.name)) : [])]);
  /** Every file, link and folder, with its mode and contents. */
  const state = () =>
    Object.fromEntries(
      walk("").map((name) => {
        const stat = fs.lstatSync(path(name));
        const bytes = stat.isFile()
          ? fs.readFileSync(path(name))
          : stat.isDirectory()
            ? ""
            : fs.readlinkSync(path(name));
        return [name, `${stat.mode.toString(8)} ${createHash("sha1").update(bytes).digest("hex")}`];
      }),
    );
  const inodes = () => walk("").map((name) => fs.lstatSync(path(name)).ino);
  return { root, path, sh, write, read, state, inodes };
}

export const COMMIT = "git add -A; git commit -qm work";

/** A user's folder with a home of its own. `setup` is a shell line that runs once the files are there. */
export function userFolder(files: Files, setup = `git init -qb main; ${COMMIT}`) {
  const top = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "squad-unit-")));
  for (const name of ["HOME", "XDG_STATE_HOME", "XDG_CONFIG_HOME"]) vi.stubEnv(name, join(top, name));
  onTestFinished(() => {
    vi.unstubAllEnvs();
    execFileSync("chmod", ["-R", "u+rwX", top]);
    fs.rmSync(top, { recursive: true, force: true, maxRetries: 5 });
  });
  const settings = '[user]\nname = User\nemail = user@example.com\n[protocol "file"]\nallow = always\n';
  folderAt(top).write({ "HOME/.gitconfig": settings });
  const user = folderAt(join(top, "project"));
  fs.mkdirSync(user.root);
  user.write(files);
  user.sh(setup);
  return user;
}

export function jobIn(dir: string, job = "job") {
  const repository = new Repository(locate(dir), job);
  const workspace = new Copy(repository, 0);
  const filesOf = async (commit: string) => {
    const blobs = await repository.blobs(commit);
    const contents = await repository.contents([...blobs.values()]);
    return Object.fromEntries([...blobs].map(([path, id]) => [path, String(contents.get(id))]));
  };
  const changed = async (before: string, after: string) =>
    (await repository.files({ before, after })).map(({ path }) => path);
  return { repository, workspace, copy: folderAt(workspace.root), filesOf, changed };
}

/** A job whose workspace is open at its base. `work` commits files there. */
export async function startJob(dir: string, name?: string) {
  const job = jobIn(dir, name);
  const base = await takeBase(job.repository);
  await job.workspace.open(base.commit);
  const work = async (files: Files = {}) => {
    job.copy.write(files);
    return { before: base.commit, after: await job.workspace.commit("work") };
  };
  return { ...job, base, work };
}

/** Runs code in a process that is killed, with its children, at a call of `renameSync` whose target matches. */
export function killedAt(dir: string, target: RegExp, code: string) {
  const module = (name: string) => JSON.stringify(resolve("src", name));
  const script = `
    import fs from "node:fs";
    import { syncBuiltinESMExports } from "node:module";
    const rename = fs.renameSync;
    fs.renameSync = (from, to) => (${target}.test(to) ? process.kill(0, "SIGKILL") : rename(from, to));
    syncBuiltinESMExports();
    const { locate } = await import(${module("base/project-dirs.ts")});
    const { Repository } = await import(${module("workspace/repository.ts")});
    const { Copy } = await import(${module("workspace/workspace.ts")});
    const { writeLanding } = await import(${module("workspace/landing.ts")});
    const repository = new Repository(locate(${JSON.stringify(dir)}), "job");
    ${code}`;
  // Detached, it leads a process group of its own, which is all that the kill reaches.
  const args = ["--import", "tsx", "--input-type=module", "-e", script];
  const child = spawn(process.execPath, args, { detached: true, stdio: ["ignore", "ignore", "inherit"] });
  return new Promise((done) => child.on("exit", (_, signal) => done(signal)));
}
