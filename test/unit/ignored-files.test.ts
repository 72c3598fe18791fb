import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import fc from "fast-check";
import ignore from "ignore";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { CACHES } from "../../src/edits/caches.ts";
import { environmentFor, inWorkspace } from "../../src/workspace/environment.ts";
import { copyIgnored, repointLinks } from "../../src/workspace/ignored-files.ts";
import { hasDependencies, isManifest, usualSetup } from "../../src/workspace/setup.ts";

/** A user's folder and an empty copy. In `files`, TOP stands for the folder around both, and "-> x" makes a link. */
function folders(files = {}, copyName = "copy") {
  const top = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "squad-ignored-")));
  const [from, to] = [join(top, "repo"), join(top, "state", copyName)];
  for (const folder of [from, to]) fs.mkdirSync(folder, { recursive: true });
  vi.stubEnv("XDG_STATE_HOME", join(top, "state"));
  onTestFinished(() => {
    vi.unstubAllEnvs();
    fs.rmSync(top, { recursive: true, force: true, maxRetries: 5 });
  });
  for (const [path, content] of Object.entries<string | number>(files)) {
    const file = resolve(from, path);
    const text = typeof content === "string" ? content.replaceAll("TOP", top) : "";
    fs.mkdirSync(dirname(file), { recursive: true });
    if (text.startsWith("-> ")) fs.symlinkSync(text.slice(3), file);
    else fs.writeFileSync(file, text, { mode: text.startsWith("#!") ? 0o755 : 0o644 });
    if (typeof content === "number") fs.truncateSync(file, content);
  }
  return {
    top,
    from,
    to,
    read: (path) => fs.readFileSync(join(to, path), "utf8"),
    has: (path) => fs.existsSync(join(to, path)),
    real: (path) => fs.realpathSync(join(to, path)),
  };
}

const MB = 2 ** 20;

describe("copying ignored files", () => {
  test("makes files of its own with the same modes, and keeps what the copy already has", async () => {
    const { from, to, read } = folders({ ".env": "A=1", "node_modules/a/run": "#!/bin/sh", "keys/k": "k" });
    const modes = { ".env": 0o600, "node_modules/a/run": 0o555, "node_modules/a": 0o775, keys: 0o700 };
    for (const [path, mode] of Object.entries(modes)) fs.chmodSync(join(from, path), mode);
    const entries = [".env", "keys/", "keys/k", "node_modules/", "gone/"];
    expect(await copyIgnored(from, to, entries)).toEqual({ leftOut: [] });
    for (const [path, mode] of Object.entries(modes)) {
      expect(fs.statSync(join(to, path)).mode & 0o777, path).toBe(mode);
      expect(fs.statSync(join(to, path)).ino).not.toBe(fs.statSync(join(from, path)).ino);
    }
    fs.writeFileSync(join(to, ".env"), "A=2");
    fs.rmSync(join(to, "keys"), { recursive: true });
    await copyIgnored(from, to, entries);
    expect([read(".env"), read("keys/k")]).toEqual(["A=2", "k"]);
  });

  test("passes over boards, pipes, links to a repository and caches of the user's code", async () => {
    const unwanted = [
      ...[".boards/a.md", "app/.boards/a.md", "app/tree/.git", "app/__pycache__/a.pyc", "target/CACHEDIR.TAG"],
      ...["node_modules/.tmp/app.tsbuildinfo", "node_modules/.vite/deps.js"],
    ];
    const wanted = ["app/tree/a.js", ".venv/pyvenv.cfg", ".venv/CACHEDIR.TAG", ".venv/site-packages/__pycache__/a.pyc"];
    const { from, to, has } = folders(Object.fromEntries([...unwanted, ...wanted].map((path) => [path, "x"])));
    execFileSync("mkfifo", ["pipe", "app/pipe"], { cwd: from });
    await copyIgnored(from, to, [".boards/", ".boards/a.md", "app/", "node_modules/", "target/", ".venv/", "pipe"]);
    expect([...unwanted, "pipe", "app/pipe", ...wanted].filter(has)).toEqual(wanted);
  });

  test("no link leads back, and those to elsewhere still resolve", async () => {
    const { top, from, to, real } = folders({
      "lib/a.js": "user",
      "../elsewhere/b.js": "b",
      "../global/lib": "-> TOP/repo/lib",
      "out/absolute": "-> TOP/repo/lib",
      "out/around": "-> ../../repo/lib",
      "out/linked": "-> TOP/global/lib",
      "out/inside": "-> ../lib",
      "out/away": "-> ../../elsewhere",
      "out/loop": "-> TOP/repo/out/loop",
      "../state/copy/lib/a.js": "copy",
      "../state/copy/tracked": "-> TOP/repo/lib",
      "../state/copy/tracked-away": "-> ../elsewhere",
      "../state/copy/tracked-inside": "-> ./lib",
    });
    await copyIgnored(from, to, ["out/"]);
    for (const _ of [1, 2]) repointLinks(from, to, ["tracked", "tracked-away", "tracked-inside", "lib/a.js", "gone"]);
    for (const link of ["out/absolute", "out/around", "out/linked", "out/inside", "tracked"])
      expect(real(link), link).toBe(join(to, "lib"));
    for (const link of ["out/away", "tracked-away"]) expect(real(link)).toBe(join(top, "elsewhere"));
    expect(fs.readlinkSync(join(to, "tracked-inside"))).toBe("./lib");
  });

  test("a linked node_modules, virtualenv or .env becomes the copy's own", async () => {
    const { from, to, real, read } = folders({
      "../store/modules/a/index.js": "a",
      "../store/modules/.bin/a": "-> ../a/index.js",
      "../store/modules/mine": "-> ../../repo/lib",
      "../store/env/pyvenv.cfg": "",
      "../store/env/bin/pip": "#!TOP/store/env/bin/python",
      "../store/secrets": "A=1",
      "../state/copy/lib/a.js": "",
      node_modules: "-> ../store/modules",
      ".venv": "-> TOP/store/env",
      ".env": "-> ../store/secrets",
    });
    await copyIgnored(from, to, ["node_modules", ".venv", ".env"]);
    expect(["node_modules/.bin/a", "node_modules/mine", ".env"].map(real)).toEqual(
      ["node_modules/a/index.js", "lib", ".env"].map((path) => join(to, path)),
    );
    expect(read(".venv/bin/pip")).toBe(`#!${to}/.venv/bin/python`);
  });

  test("paths in text point at the copy, also one with a space, and look-alikes stay", async () => {
    const alike = "TOP/repo2 TOP/repo/../x TOP/repo.git /mntTOP/repo http://hostTOP/repo 'TOP/repo copy/x'";
    const { top, from, to, read } = folders(
      {
        "../repo copy/x": "",
        ".env": `DB=sqlite:///TOP/repo/db\r\nCFLAGS=-ITOP/repo\n${alike}`,
        "build/CMakeCache.txt": "CMAKE_HOME_DIRECTORY:INTERNAL=TOP/repo\n",
        "build/a.o": "\0 TOP/repo",
        ".venv/pyvenv.cfg": "",
        ".venv/bin/sh": "-> /bin/sh",
        ".venv/bin/tool": "#!TOP/repo/.venv/bin/sh\necho ran",
      },
      "my copy",
    );
    await copyIgnored(from, to, [".env", "build/", ".venv/"]);
    expect(read(".env")).toBe(`DB=sqlite:///${to}/db\r\nCFLAGS=-I${to}\n${alike.replaceAll("TOP", top)}`);
    expect(read("build/CMakeCache.txt")).toBe(`CMAKE_HOME_DIRECTORY:INTERNAL=${to}\n`);
    expect(read("build/a.o")).toBe(`\0 ${from}`);
    fs.rmSync(from, { recursive: true });
    expect(execFileSync(join(to, ".venv/bin/tool"), { encoding: "utf8" })).toBe("ran\n");
  });

  test("what is too large is named each time, unless .worktreeinclude lists it", async () => {
    const { from, to, has } = folders({
      ".worktreeinclude": "\ufeffdata/small/\r\n# a comment\r\n",
      "data/small/a": "a",
      "data/large/a": 501 * MB,
      "videos/a": 300 * MB,
      "videos/b": 300 * MB,
      "a.sql": 300 * MB,
      "b.sql": 300 * MB,
      ".env": "",
    });
    for (const _ of [1, 2]) {
      const { leftOut } = await copyIgnored(from, to, ["data/", "videos/", "videos/a", "a.sql", "b.sql", ".env"]);
      expect(leftOut).toEqual(["a.sql", "b.sql", "data/large/", "videos/"]);
    }
    expect(["data/small/a", "data/large", "videos", "a.sql", ".env"].filter(has)).toEqual(["data/small/a", ".env"]);
    fs.appendFileSync(join(from, ".worktreeinclude"), "videos\r\n");
    fs.truncateSync(join(from, "videos/a"), 201 * MB);
    expect(await copyIgnored(from, to, ["videos/"])).toEqual({ leftOut: [] });
    expect(has("videos/b")).toBe(true);
  });

  test("an entry that was cut short counts as missing, and the next call makes it whole", async () => {
    const paths = Array.from({ length: 200 }, (_, index) => `node_modules/p${index}/index.js`);
    const { from, to, has } = folders(Object.fromEntries(paths.map((path) => [path, "x"])));
    const stop = new AbortController();
    const copying = copyIgnored(from, to, ["node_modules/"], stop.signal);
    while (!fs.readdirSync(to, { recursive: true }).some((path) => path.includes("p1")))
      await new Promise(setImmediate);
    stop.abort();
    await expect(copying).rejects.toThrow(/abort/);
    expect(has("node_modules")).toBe(false);
    await copyIgnored(from, to, ["node_modules/"]);
    expect(fs.readdirSync(to, { recursive: true }).filter((path) => path.endsWith(".js"))).toHaveLength(200);
  });

  test("caches and environments are told from source", () => {
    const caches = ["a/node_modules/b.js", "a/__pycache__/b.pyc", "api/venv/bin/pip", ".venv/x", "dev.log"];
    const source = ["src/venv/create.py", "src/target/a.rs", "build/a.js", "src/env/a.ts", "src/log/a.ts"];
    expect(
      ignore()
        .add(CACHES)
        .filter([...caches, ...source]),
    ).toEqual(source);
  });
});

describe("commands in the copy", () => {
  test("variables follow, also through a link, and siblings and the host's own stay", () => {
    const { top, from, to } = folders({ "../alias": "-> repo" });
    const same = { OTHER: `${from}2`, HOME: from, XDG_DATA_HOME: `${from}/d`, OPENCODE_CONFIG: `${from}/o.json` };
    const changed = environmentFor(from, to, {
      ...same,
      PATH: `${from}/.venv/bin:${from}2/bin:/bin:${from}`,
      PWD: `${top}/alias/app`,
      NODE_OPTIONS: `--require=${from}/a.js`,
      PYTHONPATH: `${from}/src`,
    });
    expect(changed).toMatchObject({
      PATH: `${to}/.venv/bin:${from}2/bin:/bin:${to}`,
      PWD: `${to}/app`,
      NODE_OPTIONS: `--require=${to}/a.js`,
    });
    expect(changed.PYTHONPATH.split(":").slice(1)).toEqual([`${to}/src`]);
    expect(Object.keys(same).filter((name) => name in changed)).toEqual([]);
  });

  test("a check line reaches the copy, whatever the copy is called and however the line quotes", () => {
    const lines = [
      ...[
        "printf %s /my\\ repo/t",
        "printf %s '/my repo/t'",
        'printf %s "/my repo"/t',
        'x="/my repo"; printf %s "$x/t"',
      ],
      ...[`printf %s "$(printf %s /my\\ repo)/t"`, `sh -c 'printf %s "/my repo/t"'`, `sh -c "printf %s '/my repo/t'"`],
    ];
    const name = fc.string({ unit: fc.constantFrom(..."a '\"$`\\&*(é"), minLength: 1, maxLength: 6 });
    fc.assert(
      fc.property(name, fc.constantFrom(...lines), (name, line) => {
        const moved = inWorkspace("/my repo", `/state/${name}`, line);
        expect(execFileSync("sh", ["-c", moved], { encoding: "utf8" }), moved).toBe(`/state/${name}/t`);
      }),
      { seed: 1, numRuns: 150 },
    );
  });

  test("comparisons and look-alikes in a check line stay", () => {
    vi.stubEnv("HOME", "/home/me");
    onTestFinished(() => void vi.unstubAllEnvs());
    const moved = (line) => inWorkspace("/home/me/repo", "/copy", line.replaceAll("R", "/home/me/repo"));
    for (const line of ['test "$PWD" = R', '[[ "R/a" != $PWD ]]', "[ $PWD == 'R' ]", "ls R2 /mntR", 'ls "$TO"R'])
      expect(moved(line)).toBe(line.replaceAll("R", "/home/me/repo"));
    expect(moved('cd R&&A=R [ "$(cat R/x)" = ok ]')).toBe('cd /copy&&A=/copy [ "$(cat /copy/x)" = ok ]');
    expect(moved('cd ~/repo; sh "$HOME/repo/t.sh"')).toBe('cd /copy; sh "/copy/t.sh"');
  });
});

describe("setup", () => {
  test.each([
    [{ "app/package.json": "{}", "../yarn.lock": "" }, ["npm install --no-package-lock"]],
    [{ "package.json": '{"packageManager":"yarn@4.1.0"}' }, ["yarn install --no-immutable"]],
    [{ "uv.lock": "" }, ["uv sync --inexact"]],
    [
      { ".venv/pyvenv.cfg": "", "app/requirements.txt": "" },
      ["../.venv/bin/python -m pip install -r requirements.txt"],
    ],
    [{ "app/requirements.txt": "", Gemfile: "", "Cargo.toml": "", "go.mod": "", "../package.json": "{}" }, []],
  ])("of %j is %j", async (files, lines) => {
    const { from } = folders({ ...files, "app/x": "" });
    expect(await usualSetup(join(from, "app"), from)).toEqual(lines);
  });

  test("dependencies count up to the root, and manifests by their names", () => {
    const { from } = folders({ "a/node_modules/x": "", "a/b/x": "", ".env": "", "../node_modules/x": "" });
    expect([hasDependencies(join(from, "a/b"), from), hasDependencies(from, from)]).toEqual([true, false]);
    const manifests = ["a/package.json", "requirements-dev.txt", "requirements/test.txt", "go.mod"];
    expect([...manifests, "docs/requirements.md", "tsconfig.json"].filter(isManifest)).toEqual(manifests);
  });
});
