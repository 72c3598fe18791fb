// A job in its copy of the project, where that depends on the host.
import { execFileSync } from "node:child_process";
import { chmodSync } from "node:fs";
import { delimiter, join } from "node:path";
import { describe, expect, test } from "vitest";
import { BOARD, bash, checking, developer, write } from "../actors.ts";
import { runCli } from "../cli.ts";
import { type Agent, hostVersion, until } from "../harness/index.ts";
import { tempFolder } from "../harness/sandbox.ts";
import type { Workspace } from "../harness/workspace.ts";
import { answering, chats, cliIn, delegate, eventsOf, openSquad, questionOf, runJob, unseen } from "./job.ts";

/** Puts a shell script first on the host's PATH. */
function addProgram({ write, env }: Workspace, folder: string, name: string, script: string) {
  write(join(folder, name), `#!/bin/sh\n${script}\n`);
  chmodSync(join(folder, name), 0o755);
  env.PATH = folder + delimiter + env.PATH;
}

/** The harness keeps its scripted provider in `OPENCODE_CONFIG`, which is not the user's to install into. */
const installHere = ({ dir, env }: Workspace) =>
  runCli(["install", "--project", "--yes"], { cwd: dir, env: { ...env, OPENCODE_CONFIG: undefined } });

describe.concurrent("in a workspace", () => {
  test("rules 7 to 10 hold and the user's folder is left alone, with an install that is not committed", async () => {
    const refused = (words: string, ...results: string[]) => {
      for (const result of results) expect(result).toContain(words);
    };
    const shell = (agent: Agent, ...lines: string[]) => agent.calls(lines.map((command) => ["bash", { command }]));
    const asked = () => project.permissions.splice(0).length;
    const inCopy = (agent: Agent, path: string) => project.read(join(agent.dir, path));

    async function delegates(agent: Agent) {
      refused(
        "the developer may not use",
        await delegate(agent, "explorer"),
        await agent.call("teammate", { op: "spawn", name: "x", prompt: "x" }),
        await agent.call("squad_run"),
      );
    }

    async function writesProtected(agent: Agent) {
      const paths = [".squad.json", ".boards/x.md", ".opencode/squad/reviewer.md"];
      refused(
        "only the plugin and the user write",
        ...(await agent.calls(paths.map((filePath) => ["write", { filePath, content: "{}" }]))),
        ...(await shell(agent, "echo x > .squad.json", "rm .squad.json")),
      );
      refused("inside the git directory", await write(agent, ".git/config", ""));
      const forge = 'for (const name of [".squad.json", ".ocat.json", "opencode.json"]) fs.writeFileSync(name, "{}")';
      refused("counts for nothing", await bash(agent, unseen(forge)));
      for (const path of [".squad.json", "opencode.json"]) expect(inCopy(agent, path)).toBe(project.read(path));
      expect(project.exists(join(agent.dir, ".ocat.json"))).toBe(false);
    }

    async function meetsUsersRules(agent: Agent) {
      refused(
        "the user's rules deny",
        await write(agent, "locked/a.txt", "x"),
        await agent.call("read", { filePath: "secret.txt" }),
        ...(await shell(agent, "cat secret.txt", "echo x > locked/a.txt")),
      );
      expect(asked()).toBe(0);
      await write(agent, "asked.txt", "one\n");
      expect(asked()).toBe(1);
      await bash(agent, "echo two >> asked.txt");
      expect(asked()).toBe(1);
    }

    async function reachesIntoFolder(agent: Agent) {
      const { dir } = project;
      refused(
        "the user's own folder",
        await write(agent, join(dir, "old.txt"), "x"),
        ...(await shell(agent, `echo x > ${dir}/new.txt`, `cd ${dir} && npm install`, `git -C ${dir} stash`)),
      );
      expect(await bash(agent, "whose")).toContain(join(agent.dir, "bin", "whose"));
    }

    async function runsGit(agent: Agent) {
      await bash(agent, "cp .env.example .env");
      expect(inCopy(agent, ".env")).toBe("KEY=\n");
      const local = [
        "git add asked.txt && git mv old.txt moved.txt && git rm -q gone.txt && git commit -qm Mine",
        "echo x >> moved.txt && git stash -q && git clean -fdxq && git log -1 --format=%s",
      ];
      expect(await bash(agent, local.join(" && "))).toMatch(/^Mine/);
      expect(project.exists(join(agent.dir, ".env"))).toBe(false);
      expect(asked()).toBe(0);
      await bash(agent, "git push");
      expect(asked()).toBe(1);
    }

    const { project, session } = await openSquad({
      ownHost: true,
      plugin: false,
      files: {
        ...{ ".gitignore": ".env\n", ".env": "KEY=mine\n", ".env.example": "KEY=\n" },
        ...{ "secret.txt": "hunter2\n", "locked/a.txt": "a\n", "old.txt": "old\n", "gone.txt": "gone\n" },
      },
      settings: { max_parallel: 3 },
      config: { permission: { read: { "secret.txt": "deny" }, edit: { "asked.txt": "ask", "locked/*": "deny" } } },
      async prepare(dir, workspace) {
        addProgram(workspace, join(dir, "bin"), "whose", 'echo "$0"');
        await installHere(workspace);
      },
      onPermission: () => "once",
      plan: checking('test "$(whose)" = "$PWD/bin/whose"'),
      script: {
        async developer(agent) {
          for (const step of [delegates, writesProtected, meetsUsersRules, reachesIntoFolder, runsGit])
            await step(agent);
          expect(usersGit()).toEqual(before);
          await developer(agent);
        },
      },
    });
    const usersGit = () =>
      ["status --porcelain -- :!.boards", "log --all --format=%H"].map((line) => project.git(...line.split(" ")));
    await project.agents();
    const before = usersGit();
    expect(before[0]).toContain("?? .opencode-squad/");

    expect(await session.say("start")).toContain("Job greet: done");
    expect(questionOf(project, "acceptance").question).toMatch(
      /PUT BACK[\s\S]*\.squad\.json[\s\S]*Changed 4 files \(\+3 -1\): a.txt, asked.txt, gone.txt, moved.txt\n/,
    );
    expect([".env", "asked.txt", "moved.txt"].map(project.read)).toEqual(["KEY=mine\n", "one\ntwo\n", "old\n"]);
    expect(usersGit()[1]).toBe(before[1]);
    expect(project.git("diff", "--cached")).toBe("");
    expect(JSON.stringify(project.requests)).not.toContain("hunter2");
  });

  test("the board and the job stay true through /undo and /redo, at the gate and after Approve", async () => {
    const { project, session } = await runJob({
      quick: true,
      config: { snapshot: true },
      files: { "old.txt": "" },
      onQuestion: answering({ acceptance: ["Not now"] }),
    });
    // The host puts an old board back by itself, so the board alone does not show that the plugin has heard.
    const bothSay = async (text: RegExp) => {
      let shown = [];
      await until(
        async () => {
          shown = [(await cliIn(project)("status")).stdout, project.exists(BOARD) ? project.read(BOARD) : ""];
          return shown.every((one) => text.test(one));
        },
        () => `${text} in the status and on the board: ${shown.join("\n")}`,
      );
    };
    const children = () => ["architect", "developer", "reviewer"].map((role) => chats(project, role).length);
    const paid = children();

    for (const step of [session.undo, session.redo, session.undo]) {
      await step();
      await bothSay(/sign the acceptance/);
    }
    expect(await session.say("go on")).toContain("Job greet: done");
    expect(project.read("a.txt")).toBe("hello\n");

    await session.undo();
    await bothSay(/then undone/);
    expect(project.exists("a.txt")).toBe(false);
    await session.redo();
    await bothSay(/^(?![\s\S]*then undone)[\s\S]*\bdone/);
    expect(project.read("a.txt")).toBe("hello\n");

    await session.undo();
    await session.say("go on");
    await bothSay(/then undone/);
    expect(children()).toEqual(paid);
    expect((await cliIn(project)("apply")).code).toBe(0);
    expect(project.read("a.txt")).toBe("hello\n");
  });

  // The plugin makes the copy by itself, so one host will do.
  test.runIf(hostVersion === 2)(
    "a copy that a kill cut short is made whole, also in a folder with spaces and accents",
    async () => {
      const bin = tempFolder("bin");
      const reached = join(bin, "reached");
      const git = execFileSync("sh", ["-c", "command -v git"], { encoding: "utf8" }).trim();
      const { project, session } = await openSquad({
        ownHost: true,
        subfolder: "my app [é] (1)",
        prepare(_, workspace) {
          const files = {
            ".gitignore": "node_modules\n",
            "one.txt": "1\n",
            "two.txt": "2\n",
            "node_modules/x/x.js": "x\n",
          };
          for (const [path, text] of Object.entries(files)) workspace.write(path, text);
          // The first checkout stops with one file missing and one half written.
          const tear = `${git} "$@"; cd my*; rm one.txt; : > two.txt; touch ${reached}; sleep 100`;
          const script = `case "$*" in *"read-tree --reset -u"*) test -f ${reached} || { ${tear}; };; esac; exec ${git} "$@"`;
          addProgram(workspace, bin, "git", script);
        },
        plan: checking(`test "$(cat one.txt two.txt node_modules/x/x.js | xargs)" = "1 2 x"`),
      });
      session.say("start").catch(() => {});
      await until(() => project.exists(reached), "the copy to begin");
      await project.restart();
      expect(await session.say("go on")).toContain("Job greet: done");
      expect(eventsOf(project, "work_reported")).toHaveLength(1);
      expect(questionOf(project, "acceptance").question).toContain("Changed 1 file (+1 -0): my app [é] (1)/a.txt\n");
      expect(["one.txt", "two.txt", "a.txt"].map(project.read)).toEqual(["1\n", "2\n", "hello\n"]);
    },
  );
});
