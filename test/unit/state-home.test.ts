import { existsSync, realpathSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, test, vi } from "vitest";
import { tempProject } from "./folder.ts";

function machine() {
  const { dir, dirs, write, read } = tempProject();
  const home = join(dir, "../home");
  const desktop = join(
    home,
    process.platform === "darwin" ? "Library/Application Support" : ".config",
    "ai.opencode.desktop",
  );
  const under = (folder: string) => join(folder, "opencode-squad", basename(dirs.state));
  /** The state folder as a new process with these variables finds it. */
  async function stateWith(env: Record<string, string>) {
    for (const [name, value] of Object.entries({
      HOME: home,
      XDG_STATE_HOME: "",
      XDG_CONFIG_HOME: "",
      SHELL: "/bin/sh",
      ...env,
    }))
      vi.stubEnv(name, value);
    vi.resetModules();
    return (await import("../../src/base/project-dirs.ts")).locate(dir).state;
  }
  return { home, desktop, under, usual: under(join(home, ".local/state")), stateWith, write, read };
}

test("the desktop app and a terminal share one state, also where the user's shell names its folder", async () => {
  const { home, desktop, under, usual, stateWith, write } = machine();
  expect(await stateWith({})).toBe(usual);
  expect(await stateWith({ XDG_STATE_HOME: desktop })).toBe(usual);
  write(join(home, ".profile"), 'echo Welcome\nexport XDG_STATE_HOME="$HOME/my state"');
  expect(await stateWith({ XDG_STATE_HOME: `${desktop}.beta` })).toBe(under(join(home, "my state")));
});

test.for(["app", "terminal"])(
  "what the desktop app stored is found by the %s, also under its old path",
  async (first) => {
    const { home, desktop, under, usual, stateWith, write, read } = machine();
    write(join(under(desktop), "history/1"), "kept");
    const chosen = join(home, "for one run");
    expect(await stateWith({ XDG_STATE_HOME: chosen })).toBe(under(chosen));
    expect(existsSync(chosen)).toBe(false);

    expect(await stateWith(first === "app" ? { XDG_STATE_HOME: desktop } : {})).toBe(usual);
    expect(read(join(usual, "history/1"))).toBe("kept");
    expect(realpathSync(under(desktop))).toBe(usual);
  },
);

test("where both have state, the jobs of both are kept whole, and nothing is overwritten", async () => {
  const { desktop, under, usual, stateWith, write, read } = machine();
  const filesOf = (job: string) => [
    `projects/p/jobs/${job}/journal.jsonl`,
    `workspaces/${job}/0/copy/a.txt`,
    `repository/refs/jobs/${job}/commit`,
    `repository/objects/ab/${job}`,
  ];
  const extra = "workspaces/both/0/copy/only-here.txt";
  for (const file of [...filesOf("theirs"), ...filesOf("both"), extra]) write(join(under(desktop), file), "app");
  for (const file of filesOf("both")) write(join(usual, file), "terminal");
  await stateWith({});
  expect(filesOf("theirs").map((file) => read(join(usual, file)))).toEqual(Array(4).fill("app"));
  expect(filesOf("both").map((file) => read(join(usual, file)))).toEqual(Array(4).fill("terminal"));
  expect(existsSync(join(usual, extra))).toBe(false);
  expect(read(join(`${under(desktop)}.before-merge`, extra))).toBe("app");
});
