import { chmodSync, cpSync, existsSync, lstatSync, statSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { CHECKOUT, runCli, treeOf } from "../cli.ts";
import { tempProject } from "./folder.ts";

const GLOBAL = "../XDG_CONFIG_HOME/opencode";
const MINE = '\uFEFF{\r\n\t// mine\r\n\t"plugin": [\r\n\t\t"other", // keep\r\n\t],\r\n}';

function setUp(files: Record<string, string | Buffer> = {}) {
  const project = tempProject(files);
  const env = { ...process.env, OPENCODE_CONFIG: undefined, OPENCODE_CONFIG_DIR: undefined };
  const cli = (line: string, more = {}, file?: string) =>
    runCli(line.split(" "), { cwd: project.dir, env: { ...env, ...more } }, file);
  return { ...project, cli, tree: () => treeOf(dirname(project.dir)), at: (path: string) => join(project.dir, path) };
}

describe("install", () => {
  test.each([
    [{}, "opencode.json", "./.opencode-squad"],
    [{ "opencode.jsonc": MINE, "opencode.json": "{}" }, "opencode.jsonc", "./.opencode-squad"],
    [{ ".opencode/opencode.json": '{"plugin": []}' }, ".opencode/opencode.json", "../.opencode-squad"],
    [{ "tui.jsonc": MINE }, "tui.jsonc", "./.opencode-squad"],
  ])("into %j adds its entry once, and uninstall leaves no trace", async (files, file, spec) => {
    const { cli, read, tree } = setUp({ ...files, ".squad.json": "{}", ".boards/README.md": "Jobs" });
    const before = tree();
    expect((await cli("install --project --dry-run")).stdout).toMatch(/^\+.*opencode-squad"/m);
    expect(tree()).toEqual(before);

    expect((await cli("install --project")).code).toBe(0);
    expect(read(file)).toContain(`"${spec}"`);
    const installed = tree();
    expect((await cli("install --project")).text).toContain("already installed");
    expect(tree()).toEqual(installed);

    expect((await cli("uninstall", {}, ".opencode-squad/dist/cli.js")).code).toBe(0);
    expect(tree()).toEqual(before);
  });

  test("says which roles the user's own agents replace, and nothing of one that only picks a model", async () => {
    const { cli } = setUp({
      [`${GLOBAL}/agent/orchestrator.md`]: "---\r\ntools:\r\n  bash: true\r\n---\r\nMine.",
      ".opencode/agents/strict.md": "---\nname: 'reviewer'\ndescription: Not: YAML\n---\nMine.",
      ".opencode/agents/explorer.md": "---\nname: scout\n---\nMine.",
      ".opencode/agents/developer.md": "---\nmodel: a/b\n---\n\n",
      "opencode.jsonc": '{"agent": {"architect": {"prompt": "Mine."}, "developer": {"model": "a/b"},},}',
    });
    const { code, text } = await cli("install --project");
    expect(code).toBe(0);
    expect(
      [...text.matchAll(/([\w.]+) replaces the (\w+)'s prompt.*\n +To mend: (mv)?/g)].map((found) => found.slice(1)),
    ).toEqual([
      ["orchestrator.md", "orchestrator", "mv"],
      ["opencode.jsonc", "architect", undefined],
      ["strict.md", "reviewer", undefined],
      ["explorer.md", "explorer", "mv"],
    ]);
    expect(text).toMatch(/On opencode 1, .*strict\.md[\s\S]*On opencode 2, .*explorer\.md/);
  });

  test("globally takes the one list that the host would not drop", async () => {
    const { cli, read } = setUp({ [`${GLOBAL}/opencode.json`]: MINE, [`${GLOBAL}/opencode.jsonc`]: "{}" });
    await cli("install --global");
    expect(read(`${GLOBAL}/opencode.json`)).toContain('"./opencode-squad"');
    expect(read(`${GLOBAL}/opencode.jsonc`)).toBe("{}");
  });

  test.each([
    ["{}", "{}", '"plugin": ["./opencode-squad"]'],
    ['{"plugin": ["other"]}', '{"plugin": ["other", "./opencode-squad"]}', '"plugins": ["./opencode-squad"]'],
  ])("beside a global config.json of %s reaches both hosts and hides no plugin", async (text, edited, entry) => {
    const { cli, read, tree } = setUp({ [`${GLOBAL}/config.json`]: text });
    const before = tree();
    await cli("install --global");
    expect(read(`${GLOBAL}/config.json`)).toBe(edited);
    expect(read(`${GLOBAL}/opencode.json`)).toContain(entry);
    expect((await cli("install --global")).text).toContain("already installed");
    await cli("uninstall --global");
    expect(tree()).toEqual(before);
  });

  test("repoints and removes an entry in opencode 2's own list, and saves its options", async () => {
    const listing = (spec: string) => `{"plugins": ["b", {"package": "${spec}", "options": {"max_parallel": 2}}]`;
    const { cli, read } = setUp({ "opencode.json": `${listing("opencode-squad")}}`, "opencode.jsonc": "{}" });
    await cli("install --project");
    expect(read("opencode.json")).toBe(`${listing("./.opencode-squad")}, "plugin": ["./.opencode-squad"]}`);
    expect((await cli("uninstall --project")).text).toContain("had options");
    expect(read("opencode.json")).toBe('{"plugins": ["b"]}');
  });

  test.each([
    ["OPENCODE_CONFIG", "mine/opencode.jsonc"],
    ["OPENCODE_CONFIG_DIR", "mine"],
  ])("follows %s, and uninstall finds that file without it", async (variable, value) => {
    const { cli, read, at } = setUp({ "mine/opencode.jsonc": MINE });
    await cli("install --global", { [variable]: at(value) });
    expect(read("mine/opencode.jsonc")).toContain(`"../${GLOBAL}/opencode-squad"`);
    await cli("uninstall --global");
    expect(read("mine/opencode.jsonc")).toBe(MINE);
  });

  test.skipIf(process.platform === "win32")("keeps a symlink and a mode", async () => {
    const { cli, read, at } = setUp({ "dotfiles/config": MINE });
    chmodSync(at("dotfiles/config"), 0o600);
    symlinkSync("dotfiles/config", at("opencode.json"));
    await cli("install --project");
    expect(read("dotfiles/config")).toContain('"./.opencode-squad"');
    expect(lstatSync(at("opencode.json")).isSymbolicLink()).toBe(true);
    expect(statSync(at("opencode.json")).mode & 0o777).toBe(0o600);
  });

  test("of a newer version keeps the options, drops old files and saves what the user edited", async () => {
    const { cli, read, write, at } = setUp({
      "opencode.json": '{"plugin": [["opencode-squad@0", {"max_parallel": 2}], "b"]}',
    });
    for (const name of ["agents", "commands", "dist", "skills", "LICENSE"])
      cpSync(join(CHECKOUT, name), at(`../old/${name}`), { recursive: true });
    write("../old/package.json", read(join(CHECKOUT, "package.json")).replace(/"version": ".*"/, '"version": "0.0.1"'));
    write("../old/dist/gone.js", "");
    expect((await cli("install --project", {}, "../old/dist/cli.js")).text).toContain("0.0.1 is now installed");
    write(".opencode-squad/agents/reviewer.md", "My words");

    const { text } = await cli("install --project");
    expect(read("opencode.json")).toBe('{"plugin": [["./.opencode-squad", {"max_parallel": 2}], "b"]}');
    expect(text).toContain("in place of 0.0.1");
    expect(read(".opencode-squad/package.json")).not.toContain("0.0.1");
    expect(existsSync(at(".opencode-squad/dist/gone.js"))).toBe(false);
    expect(read(/Your version is now (.*)/.exec(text)?.[1] ?? "")).toBe("My words");
  });

  test.each([
    [{ "opencode.json": '{\n"a": 1\n"b": 2}' }, "opencode.json:3: comma expected"],
    [{ "opencode.json": '{\n"plugin": "a"}' }, 'opencode.json:2: "plugin" must be a list'],
    [{ "opencode.json": Buffer.from("{}", "utf16le") }, "opencode.json:1: this is not UTF-8"],
    [{ ".opencode-squad/notes.md": "Mine" }, "was not made by this installer"],
  ])("changes nothing and says why: %#", async (files, cause) => {
    const { cli, tree } = setUp(files);
    const before = tree();
    expect(await cli("install --project")).toMatchObject({ code: 1, text: expect.stringContaining(cause) });
    expect(tree()).toEqual(before);
  });

  test("mends a copy whose receipt has a merge conflict", async () => {
    const { cli, read, write, at } = setUp();
    await cli("install --project");
    write(".opencode-squad/installed.json", `<<<<<<< HEAD\n${read(".opencode-squad/installed.json")}`);
    expect((await cli("install --project")).code).toBe(0);
    await cli("uninstall --project");
    expect(existsSync(at(".opencode-squad"))).toBe(false);
  });

  // Root may write anywhere, and Windows ignores a folder's mode.
  test.skipIf(!process.getuid?.())("says what to do about a config that is generated and read-only", async () => {
    const { cli, at } = setUp({ "store/config": "{}" });
    symlinkSync("store/config", at("opencode.json"));
    chmodSync(at("store"), 0o555);
    const { text } = await cli("install --project");
    chmodSync(at("store"), 0o755);
    expect(text).toContain("make the change that --dry-run shows");
  });

  test("that cannot write the config takes its copy back", async () => {
    const { cli, at } = setUp({ file: "" });
    expect((await cli("install --global", { OPENCODE_CONFIG: at("file/opencode.json") })).code).toBe(1);
    expect(existsSync(at(`${GLOBAL}/opencode-squad`))).toBe(false);
  });
});

test("uninstall keeps what the user has added since, and removes nothing outside the copy", async () => {
  const { cli, read, write } = setUp({ "notes.md": "Mine" });
  await cli("install --project");
  write("opencode.json", read("opencode.json").replace('squad"]', 'squad", "later"]'));
  write(".opencode-squad/mine.md", "Mine");
  write(".opencode-squad/installed.json", read(".opencode-squad/installed.json").replace('"LICENSE"', '"../notes.md"'));
  await cli("uninstall --project");
  expect(JSON.parse(read("opencode.json")).plugin).toEqual(["later"]);
  expect([read("notes.md"), read(".opencode-squad/mine.md")]).toEqual(["Mine", "Mine"]);
});

test("uninstall saves the options that go with the entry", async () => {
  const config = '{"plugin": [["./.opencode-squad", {"max_parallel": 2}]]}';
  const { cli, read } = setUp({ "opencode.json": config });
  const { text } = await cli("uninstall --project");
  expect(read("opencode.json")).toBe('{"plugin": []}');
  expect(read(/as it was is now (.*)/.exec(text)?.[1] ?? "")).toBe(config);
});

test.each([
  ["--version", 0, /^\d+\.\d+\.\d+/],
  ["sign --help", 0, /--answer <text>/],
  ["status", 0, /No jobs here yet/],
  ["diff", 1, /There is no job in/],
  ["doctor --host ./missing", 1, /missing was not found/],
  ["install", 2, /--global, or --project/],
  ["status --jsno", 2, /--jsno/],
  ["frobnicate", 2, /no command "frobnicate"/],
])("%s exits with %i", async (line, code, text) => {
  expect(await setUp().cli(line)).toMatchObject({ code, text: expect.stringMatching(text) });
});
