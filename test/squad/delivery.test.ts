import { execSync } from "node:child_process";
import { chmodSync, rmSync, symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { describe, expect, test } from "vitest";
import { planOf, stage } from "../actors.ts";
import { CHECKOUT, CLI, run } from "../cli.ts";
import type { Project } from "../harness/index.ts";
import { tempFolder } from "../harness/sandbox.ts";
import { answering, openSquad, questionOf } from "../host/job.ts";
import { asked, cli, commit, NO_PROOF, numbered, running } from "./user.ts";

const [BRANCH, PR] = ["Approve as branch", "Approve as pull request"];
const KEY = `ghp_${"a1B2".repeat(9)}`;

async function jobFor(
  answers: (string | undefined)[],
  commands = {},
  { before = (_: Project) => {}, ...options } = {},
) {
  const { project, session } = await openSquad({
    settings: NO_PROOF,
    onQuestion: answering({ acceptance: answers }),
    script: { developer: running({ "stage a": "echo a > a.txt", ...commands }) },
    ...options,
  });
  before(project);
  return { project, session, said: await session.say("start") };
}

const log = (project: Project, branch = "squad/greet") =>
  project.git("log", "--reverse", "--format=%s", "--name-only", `main..${branch}`).split(/\n+/);

/** A bare repository as `origin`, and the stand-in for gh, which all projects of this process share. */
function withRemote(project: Project) {
  if (!project.env.PATH.includes("stand-in")) {
    const folder = tempFolder("stand-in");
    symlinkSync(join(CHECKOUT, "test", "gh.mjs"), join(folder, "gh"));
    process.env.PATH = project.env.PATH = folder + delimiter + project.env.PATH;
  }
  const remote = tempFolder("remote");
  project.git("init", "--quiet", "--bare", "--template=", remote);
  project.git("remote", "add", "origin", remote);
  project.git("push", "--quiet", "origin", "main");
}

const pushed = (project: Project) => project.git("ls-remote", "origin").match(/refs\/\S+/g);

describe.concurrent("a job accepted as a branch", () => {
  test("has one commit for each stage and fix, in the log's style, and nothing of the user's", async () => {
    let status = "";
    const { project, said } = await jobFor(
      ["Take the key out", BRANCH],
      {
        "stage a": `echo ${KEY} > a.txt; perl -pi -e 's/^line 2$/job/' shared.txt; git rm -q old.txt; echo private > copied.txt`,
        "stage b": "echo b > b.txt; chmod +x b.txt",
        "acceptance fix": "echo a > a.txt; echo more >> b.txt; rm copied.txt",
      },
      {
        files: { "shared.txt": numbered(), "old.txt": "old\n" },
        plan: planOf([stage("a", { title: "Greet by name" }), stage("b", { after: ["a"] })]),
        before(project) {
          for (const subject of ["feat(cart): add totals", "fix: round down"])
            project.git("commit", "-q", "--allow-empty", "-m", subject);
          project.git("branch", "squad/greet");
          project.write("shared.txt", numbered({ 18: "mine" }));
          project.write("notes.txt", "private\n");
          project.git("add", "notes.txt");
          status = project.git("status", "--short", "--branch");
        },
      },
    );
    expect(said).toContain("The work is on the branch squad/greet-2. The folder is untouched.");
    expect(log(project, "squad/greet-2")).toEqual([
      ...["feat: greet by name", "a.txt", "old.txt", "shared.txt"],
      ...["feat: stage b", "b.txt"],
      ...["fix: address review comments", "b.txt"],
    ]);
    const history = project.git("log", "-p", "--format=%an %cn", "main..squad/greet-2");
    expect(history).toMatch(/^Test Test$.*^new file mode 100755/ms);
    expect(history).not.toMatch(/ghp_|mine|private|\.boards/);
    expect(project.git("status", "--short", "--branch")).toBe(`${status}\n?? .boards/`);
    expect(log(project)).toEqual([""]);
    expect(questionOf(project, "acceptance").options).toEqual(["Not now", "Approve", "Cancel job", BRANCH]);
  });

  test("gets the line endings and filters of the user's git", async () => {
    const { project, session } = await jobFor(
      ["Not now", BRANCH],
      { "stage a": "printf 'a\\r\\n' > a.txt; printf 'two\\r\\nstrip\\r\\n' >> crlf.txt" },
      {
        files: {
          ".gitattributes": "*.txt text eol=crlf filter=strip\n",
          "crlf.txt": "one\r\n",
          "strip.sh": "grep -v strip\n",
        },
        before: (project) => project.git("config", "filter.strip.clean", "sh strip.sh"),
      },
    );
    commit(project, { "later.md": "later\n" });
    await session.say("go on");
    expect(project.git("show", "squad/greet:crlf.txt")).toBe("one\ntwo");
    expect(log(project)).toEqual(["Stage a", "a.txt", "crlf.txt"]);
  });

  test.for([
    ["edits", "echo a > a.txt; echo more >> notes.txt", "true", "it builds on your uncommitted work in notes.txt"],
    ["needs", "echo a > a.txt", "cat notes.txt", "`cat notes.txt` fails without your uncommitted work (notes.txt)"],
  ])("is not offered if the job %s uncommitted work", async ([, write, check, reason]) => {
    const { project } = await jobFor(
      [BRANCH, "Not now"],
      { "stage a": write },
      { plan: planOf([stage("a")], [check]), before: (project) => project.write("notes.txt", "mine\n") },
    );
    const gate = questionOf(project, "acceptance");
    expect(gate.options).toEqual(["Not now", "Approve", "Cancel job"]);
    expect(gate.question).toContain(reason);
    expect(await cli(project, "branch")).toMatchObject({ code: 1, text: expect.stringContaining(reason) });
    expect(project.git("branch", "--list", "squad/*")).toBe("");
  });

  test("never brings back a commit that the user has dropped", async () => {
    const { project, session } = await jobFor(
      ["Not now", BRANCH, BRANCH],
      {},
      { before: (project) => commit(project, { "oops.txt": "oops\n" }) },
    );
    project.git("reset", "--quiet", "--hard", "HEAD~1");
    expect((await cli(project, "branch")).text).toContain("dropped or rewritten");
    await session.say("go on");
    expect(asked(project, "acceptance")[2]).toContain("you have rewritten the commit");
    expect(log(project)).toEqual(["Stage a", "a.txt"]);
  });

  test("is asked about again while git has no identity", async () => {
    const { project, session } = await jobFor(
      [BRANCH, "Not now", BRANCH],
      {},
      { before: (project) => project.git("config", "user.name", "") },
    );
    expect(asked(project, "acceptance")[1]).toMatch(/No branch was made: git does not know who you are.*git config/);
    project.git("config", "--unset", "user.name");
    expect(await session.say("go on")).toContain("on the branch squad/greet.");
  });
});

describe.concurrent("a pull request", () => {
  test("is pushed only on the human's answer, and fills in the project's template", async () => {
    const template =
      "## What does this do?\r\n<!-- # Be brief -->\r\n\r\n## Testing\r\n\r\n## Checklist\r\n- [ ] I ran it\r\n";
    const { project, session } = await jobFor(
      ["Not now", PR],
      {},
      {
        files: { ".github/PULL_REQUEST_TEMPLATE.md": template },
        plan: planOf([stage("a", { checks: ["true"] })]),
        before: withRemote,
      },
    );
    expect((await cli(project, "pr", "--print")).stdout).toMatch(/^Greet\n\n## What does.*has not been accepted/s);
    expect((await cli(project, "branch")).stdout).toContain("This work has not been accepted.");
    expect(pushed(project)).toEqual(["refs/heads/main"]);

    expect(await session.say("go on")).toContain("squad/greet, with the pull request https://example.com/shop/pull/7");
    expect(pushed(project)).toEqual(["refs/heads/main", "refs/heads/squad/greet"]);
    const { body, ...flags } = JSON.parse(project.read(".git/gh.json"));
    expect(flags).toEqual({ head: "squad/greet", base: "main", title: "Greet", "body-file": "-" });
    expect(body.split(/\n+/)).toEqual([
      ...["## What does this do?", "<!-- # Be brief -->", "One file per stage."],
      ...["## Testing", "- `true` passed"],
      ...["## Checklist", "- [ ] I ran it"],
      ...["## Requirements", "- **R1** greet() says hello", "  - Evidence: true"],
      ...["## How to try it", "- a: Wrote it."],
    ]);
    expect((await cli(project, "pr")).stdout).toContain("https://example.com/shop/pull/7");
  });

  test("is neither offered nor pushed with a secret in it", async () => {
    const { project } = await jobFor(["Not now"], { "stage a": `echo ${KEY} > a.txt` }, { before: withRemote });
    expect(questionOf(project, "acceptance").options).not.toContain(PR);
    expect(await cli(project, "pr")).toMatchObject({ code: 1, text: expect.stringContaining("secret, in a.txt:1") });
    expect(pushed(project)).toEqual(["refs/heads/main"]);
  });

  test("keeps its branch through a refused push, a missing gh and a failing one", async () => {
    const { project, said } = await jobFor(
      [PR],
      {},
      {
        before(project) {
          withRemote(project);
          project.write(".git/hooks/pre-push", "#!/bin/sh\necho not today >&2; exit 1\n");
          chmodSync(join(project.dir, ".git/hooks/pre-push"), 0o755);
        },
      },
    );
    expect(said).toMatch(/squad\/greet is not pushed: .*not today.*`opencode-squad pr greet` tries again/s);
    rmSync(join(project.dir, ".git/hooks/pre-push"));

    const PATH = tempFolder("git-alone");
    symlinkSync(execSync("command -v git", { encoding: "utf8" }).trim(), join(PATH, "git"));
    const withoutGh = await run(process.execPath, [CLI, "pr"], { cwd: project.dir, env: { ...project.env, PATH } });
    expect(withoutGh).toMatchObject({ code: 1, text: expect.stringContaining("gh is not installed") });

    project.write(".git/logged-out", "");
    expect((await cli(project, "pr")).text).toMatch(/is pushed, but has no pull request: .*gh auth login/);
    rmSync(join(project.dir, ".git/logged-out"));
    expect(await cli(project, "pr")).toMatchObject({ code: 0, stdout: expect.stringContaining("pull/7") });
    expect(project.git("branch", "--list", "squad/*")).toBe("  squad/greet");
  });
});
