import { rmSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { approval, approve, assignmentOf, developer, done, planOf, stage, write } from "../actors.ts";
import { type Agent, type ProjectOptions, textOf } from "../harness/index.ts";
import { chats, questionOf, runJob } from "../host/job.ts";

const git =
  (...lines: string[]): ProjectOptions["prepare"] =>
  (_, project) =>
    lines.map((line) => project.git(...line.split(" ")));
const running = (command: string) => async (agent: Agent) => {
  await agent.call("bash", { command });
  await done(agent);
};
const lastBrief = (project) => chats(project, "reviewer").at(-1)?.body.messages.map(textOf).join("\n") ?? "";

describe.concurrent("a job works in", () => {
  const kinds: Record<string, [ProjectOptions, changed: string]> = {
    "a repository without a commit": [{ git: false, files: { "old.txt": "old" }, prepare: git("init -q") }, "a.txt"],
    "a package with spaces, brackets and accents, in a monorepo that ignores .boards": [
      {
        files: { "packages/my app [é] (1)/old.txt": "old", "other.txt": "", ".gitignore": ".boards/\n" },
        subfolder: "packages/my app [é] (1)",
      },
      "packages/my app [é] (1)/a.txt",
    ],
    "a linked worktree": [
      {
        subfolder: "linked",
        prepare(dir, project) {
          const config = project.exists("opencode.json") && project.read("opencode.json");
          rmSync(join(dir, "opencode.json"), { force: true });
          project.git("worktree", "add", "-q", "--detach", ".");
          if (config) project.write("opencode.json", config);
        },
      },
      "a.txt",
    ],
  };

  test.for(Object.keys(kinds))("%s", async (kind) => {
    const [options, changed] = kinds[kind];
    const { project, said } = await runJob(options);
    expect(said).toContain("done");
    expect(questionOf(project, "acceptance").question).toContain(`Changed 1 file (+1 -0): ${changed}\n`);
    expect(lastBrief(project)).toContain("+hello");
  });

  test("a tree with uncommitted work, which is neither blamed on the job nor lost", async () => {
    const { project } = await runJob({
      files: { "a.txt": "one\r\ntwo\r\n", ".gitattributes": "* text=auto" },
      prepare(_, project) {
        project.write("a.txt", "one\r\nmine\r\n");
        project.write("staged.txt", "staged\n");
        project.git("add", "staged.txt");
      },
      script: { developer: running("printf 'job\\r\\n' >> a.txt") },
    });
    expect(lastBrief(project).match(/^[+-]\w+/gm)).toEqual(["+job"]);
    expect(project.read("a.txt")).toBe("one\r\nmine\r\njob\r\n");
    expect(project.git("status", "--porcelain")).toBe(" M a.txt\nA  staged.txt\n?? .boards/");
  });

  test("a submodule", async () => {
    const { project } = await runJob({
      prepare(dir, project) {
        project.write("lib/old.txt", "old\n");
        git(
          "-C lib init -q",
          "-C lib add -A",
          "-C lib commit -qm Lib",
          "submodule add -q ./lib lib",
          "submodule absorbgitdirs",
          "commit -qm Sub",
        )?.(dir, project);
      },
      script: { developer: running("echo new >> lib/old.txt; touch a.txt") },
    });
    expect(lastBrief(project)).toMatch(/b\/lib\/old.txt[\s\S]* old\n\+new/);
  });

  test("paths with brackets and accents, as a stage's files and as evidence", async () => {
    const path = "app/(shop)/[id]/café page.tsx";
    const { project, board } = await runJob({
      plan: planOf([stage("a", { files: [path], checks: [] })]),
      script: {
        developer: (agent) => write(agent, path, "hello\n").then(() => done(agent)),
        reviewer: (agent) =>
          assignmentOf(agent) === "design review"
            ? approve(agent)
            : agent.call("squad_verdict", approval(agent, `See ${path}:1`)),
      },
    });
    expect(board).toContain("café page.tsx:1");
    expect(lastBrief(project)).not.toContain("declared files");
    expect(questionOf(project, "acceptance").question).toContain("No checks were run");
  });

  test("binary, very large and generated files, with a brief that stays small and says where the rest is", async () => {
    const command =
      "head -c 3000 /dev/urandom > logo.png; seq 700000 > big.txt; head -c 20000000 /dev/zero > huge.bin; seq 2000 > package-lock.json; echo hello > a.txt";
    const { project, said } = await runJob({ script: { developer: running(command) } });
    const brief = lastBrief(project);
    expect(said).toContain("done");
    expect(brief.length).toBeLessThan(12_000);
    expect(brief).toMatch(
      /\+hello[\s\S]*Binary files .*huge.bin[\s\S]*Binary files .*logo.png[\s\S]*Too large to show here: big.txt, package-lock.json/,
    );
    expect(project.read(/The whole diff is in (\S+);/.exec(brief)?.[1] ?? "")).toContain("+700000");
  });

  test("a project whose checks would trip over .boards", async () => {
    const prettier = createRequire(import.meta.url).resolve("prettier/bin/prettier.cjs");
    const { said, board } = await runJob({
      files: { ".prettierignore": "opencode.json\n" },
      plan: planOf([
        stage("a", { checks: [`node "${prettier}" --check .`, "! grep -rl --exclude-dir=.git 'says hello' ."] }),
      ]),
    });
    expect(said).toContain("done");
    expect(board).not.toMatch(/flaky|failed/);
  });

  test("a folder without git, which a scaffolder wants empty", async () => {
    let listing = "";
    const { project, said } = await runJob({
      git: false,
      script: {
        developer: async (agent) => {
          listing = await agent.call("bash", { command: 'echo "[$(ls -A)]"' });
          return developer(agent);
        },
      },
    });
    // The harness keeps its config in the folder, and scaffolders allow a repository.
    expect(listing).toBe("[.git\nopencode.json]\n");
    expect(said).toContain("done");
    expect(questionOf(project, "acceptance").question).toContain("Changed 1 file (+1 -0): a.txt\n");
    expect(lastBrief(project)).toContain("+hello");
  });
});
