// The user's own git config and gh, which the squad must work with as they are.
import { execSync } from "node:child_process";
import { chmodSync, existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect, test, vi } from "vitest";
import { reviewTarget } from "../../src/plugin/commands/review-target.ts";
import { tempProject } from "./folder.ts";

const { signal } = new AbortController();

function projectWith(programs: Record<string, string>) {
  const project = tempProject({ "a.txt": "one\n" });
  const bin = join(project.dir, "../bin");
  execSync("git init -q && git add . && git -c user.name=T -c user.email=t@example.com commit -qm first", {
    cwd: project.dir,
  });
  for (const [name, lines] of Object.entries(programs)) {
    project.write(join(bin, name), `#!/bin/sh\n${lines}`);
    chmodSync(join(bin, name), 0o755);
  }
  return { ...project, bin };
}

test("a global git config runs no code and hides no change", async () => {
  const mark = 'touch "$0.ran"';
  const { bin, dirs, changes, write } = projectWith({ "post-index-change": mark, monitor: mark });
  write(
    join(bin, "config"),
    `[core]\nhooksPath = ${bin}\nfsmonitor = ${bin}/monitor\nignoreStat = true\n[log]\nshowRoot = false`,
  );
  vi.stubEnv("GIT_CONFIG_GLOBAL", join(bin, "config"));
  vi.stubEnv("GIT_ICASE_PATHSPECS", "1");
  await changes.scanner.scan();
  const finish = await changes.commands.begin({ id: "call", line: "a command" });
  write("a.txt", "another\n");
  await finish();
  expect(Array.from(changes.ledger.history.read(), ({ path }) => path)).toEqual(["a.txt"]);
  expect((await reviewTarget(dirs, "HEAD", signal)).patch).toContain("+one");
  expect((await reviewTarget(dirs, "a.txt", signal)).patch).toContain("+another");
  expect(["post-index-change", "monitor"].filter((name) => existsSync(join(bin, `${name}.ran`)))).toEqual([]);
});

test("a pull request is read with a gh that fails unless the fields are named", async () => {
  const { bin, dirs } = projectWith({
    gh: `case "$*" in
      "pr view 7 --json"*) echo '{"title":"Greet","body":"Why.","baseRefName":"main","headRefName":"greet"}';;
      "pr diff 7"*) echo +hello;;
      *) echo "GraphQL: Projects (classic) is being deprecated" >&2; exit 1;;
    esac`,
  });
  vi.stubEnv("PATH", `${bin}${delimiter}${process.env.PATH}`);
  expect(await reviewTarget(dirs, "pr 7", signal)).toMatchObject({
    patch: "+hello\n",
    about: expect.stringContaining("Greet (greet into main)\n\nWhy."),
  });
});
