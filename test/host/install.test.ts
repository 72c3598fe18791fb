import { cpSync, renameSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { describe, expect, test } from "vitest";
import { CHECKOUT, type RunOptions, run, runCli } from "../cli.ts";
import { hostVersion, openProject } from "../harness/index.ts";
import { removeFolder, tempFolder } from "../harness/sandbox.ts";
import type { Workspace } from "../harness/workspace.ts";
import { chats, runJob } from "./job.ts";

async function succeed(line: string[], options: RunOptions): Promise<string> {
  const { code, text, stdout } = await run(line[0], line.slice(1), options);
  expect(code, text).toBe(0);
  return stdout;
}

/** This checkout as it would be cloned: nothing built, nothing installed. */
function freshCheckout(): string {
  const folder = tempFolder("checkout");
  const sources = [
    "src",
    "scripts",
    "agents",
    "commands",
    "skills",
    "install.ts",
    "LICENSE",
    "tsconfig.json",
    ".gitignore",
  ];
  for (const name of [...sources, "package.json", "package-lock.json"])
    cpSync(join(CHECKOUT, name), join(folder, name), { recursive: true });
  return folder;
}

function readyCheckout(): string {
  const folder = freshCheckout();
  symlinkSync(join(CHECKOUT, "node_modules"), join(folder, "node_modules"));
  return folder;
}

/** The user's shell. The harness keeps its scripted provider in `OPENCODE_CONFIG`, which is not theirs to install into. */
const shellOf = ({ dir, env }: Workspace): RunOptions => ({ cwd: dir, env: { ...env, OPENCODE_CONFIG: undefined } });

async function expectJobDone(prepare: (dir: string, workspace: Workspace) => Promise<void>) {
  const job = await runJob({ quick: true, ownHost: true, plugin: false, prepare });
  expect(job.said).toContain("Job greet: done");
  return job;
}

describe.concurrent("a job runs after an install", () => {
  // How the package gets here does not depend on the host, so each of these two slow ways is tried on one.
  test.runIf(hostVersion === 2)("from a tarball by npx, in a colleague's clone, with the npx folder gone", async () => {
    const checkout = readyCheckout();
    const tarball = (await succeed(["npm", "pack", "--silent"], { cwd: checkout })).trim();
    await expectJobDone(async (dir, workspace) => {
      const first = { ...shellOf(workspace), cwd: tempFolder("first") };
      writeFileSync(join(first.cwd, ".gitignore"), "dist\n");
      await succeed(["git", "init", "--quiet"], first);
      await succeed(
        ["npx", "--yes", "--package", join(checkout, tarball), "opencode-squad", "install", "--project"],
        first,
      );
      await succeed(["sh", "-c", "git add --all && git commit --quiet -m Squad"], first);
      workspace.git("pull", "--quiet", "--no-rebase", "--no-edit", "--allow-unrelated-histories", first.cwd);
      for (const folder of [first.cwd, checkout, join(workspace.home, ".npm")]) removeFolder(folder);
      expect((await runCli(["status"], shellOf(workspace), join(dir, ".opencode-squad/dist/cli.js"))).code).toBe(0);
    });
  });

  test.runIf(hostVersion === 1)("from a git URL, globally", { timeout: 240_000 }, async () => {
    const repository = freshCheckout();
    await expectJobDone(async (_, workspace) => {
      await succeed(["sh", "-c", "git init --quiet && git add --all && git commit --quiet -m Squad"], {
        ...shellOf(workspace),
        cwd: repository,
      });
      const cwd = tempFolder("packages");
      const env = { ...process.env, npm_config_prefer_offline: "true", npm_config_audit: "false" };
      await succeed(["npm", "install", "--prefix", cwd, `git+${pathToFileURL(repository)}`], { cwd, env });
      await succeed([join(cwd, "node_modules/.bin/opencode-squad"), "install", "--global"], shellOf(workspace));
      removeFolder(cwd);
    });
  });

  test("globally and in the project, where only the project's copy runs, also after a reload", async () => {
    async function byNpmScripts(workspace: Workspace) {
      const checkout = readyCheckout();
      await succeed(["npm", "--prefix", checkout, "run", "install:project", "--dry-run"], shellOf(workspace));
      expect(workspace.exists(".opencode-squad")).toBe(false);
      for (const script of ["install:global", "install:project"])
        await succeed(["npm", "--prefix", checkout, "run", script], shellOf(workspace));
      renameSync(checkout, `${checkout}-gone`);
    }
    const { project } = await expectJobDone(async (_, workspace) => {
      // Each script builds the checkout, so they are tried on one host.
      if (hostVersion === 2) await byNpmScripts(workspace);
      else for (const scope of ["--global", "--project"]) await runCli(["install", scope], shellOf(workspace));
      workspace.write(".opencode-squad/agents/orchestrator.md", "The project's own.");
    });
    expect(project.questions).toHaveLength(2);
    expect(JSON.stringify(chats(project, "orchestrator")[0])).toContain("The project's own.");
    // opencode 2 reloads, and then complains once of the job's removed workspace, which it holds for another minute.
    await project.reload().catch((error) => expect(error.message).toMatch(/Directory not found: .*workspaces/));
    project.script.orchestrator = (agent) => agent.call("skill", { name: "squad" });
    expect(await (await project.session()).say("go")).toContain(join(project.dir, ".opencode-squad/skills"));
    expect(JSON.stringify(chats(project, "orchestrator").at(-1))).toContain("The project's own.");
  });
});

describe.concurrent("doctor", () => {
  const doctorIn = (project: Workspace) =>
    runCli(["doctor", "--host", project.host.binary()], { cwd: project.dir, env: project.env });

  test("shows what the host loaded: a global install beside a config.json, which then gives way to the project's", async () => {
    const project = await openProject({
      serve: false,
      plugin: false,
      config: { permission: { bash: "ask" } },
      settings: { models: { reviewer: ["scripted/other", "scripted/main"] } },
    });
    const global = join(project.home, ".config", "opencode");
    project.write(join(global, "config.json"), '{"plugin": []}');
    await runCli(["install", "--global"], shellOf(project));
    const listed = `${global}/opencode-squad, listed in ${global}/${hostVersion === 1 ? "config" : "opencode"}.json`;
    expect((await doctorIn(project)).text).toContain(`from ${listed}`);

    await runCli(["install", "--project"], shellOf(project));
    const { code, text } = await doctorIn(project);
    expect(code, text).toBe(0);
    expect(text).toContain(`Gives way here to the next: ${listed}`);
    expect(text).toMatch(/^opencode \d+\.\d+/);
    expect(text).toContain(`from ${project.dir}/.opencode-squad, listed in ${project.dir}/opencode.json`);
    expect(text).toMatch(/reviewer +scripted\/other, then scripted\/main +read, search$/m);
    expect(text).toMatch(/developer .* read, search, edit, shell \(asks\)$/m);
    expect(text).toContain(`the defaults, then ${project.dir}/.squad.json`);
  });

  // The test above shows how each host is asked. What is made of the answer is the same for both.
  test.runIf(hostVersion === 1)("names the config to edit for a fault in one", async () => {
    const agent = {
      orchestrator: { disable: true },
      architect: { prompt: "Mine" },
      explorer: { model: "scripted/no" },
    };
    const project = await openProject({ serve: false, files: { "opencode.json": JSON.stringify({ agent }) } });
    const { text } = await doctorIn(project);
    for (const fault of ["disables the orchestrator", "replaces the architect's prompt", "model scripted/no,"])
      expect(text).toMatch(new RegExp(`${fault}.*\\n +To mend: .* ${project.dir}/opencode\\.json`));
  });

  test.runIf(hostVersion === 2)("names each fault with its cure", async () => {
    const project = await openProject({
      serve: false,
      settings: { models: { architect: "scripted/nope" } },
      files: {
        ".opencode/agents/reviewer.md": "---\ndescription: Mine\n---\nBe kind.",
        ".opencode/squad/auditor.md": "---\nextends: nobody\n---\n",
        ".opencode/plugins/ocateam.js": "export const Other = async () => ({});",
        "opencode.json": '{"plugin": ["./.opencode-squad"]}',
      },
    });
    const { code, text } = await doctorIn(project);
    expect(code).toBe(1);
    expect(text).toMatch(/scripted\/nope, set in .*\.squad\.json, does not exist.*\n.*opencode models/);
    expect(text).toMatch(/reviewer\.md replaces the reviewer's prompt.*\n.*mv /);
    expect(text).toMatch(/auditor\.md: it extends "nobody".*\n.*auditor\.md/);
    expect(text).toMatch(/ocateam\.js is another squad plugin.*\n.*mv -i .*\.opencode\/ocateam\.js\.off/);
    expect(text).toMatch(/could not load it\.\n.*install --project/);

    project.write("opencode.json", "{\n,}");
    expect((await doctorIn(project)).text).toContain("opencode.json:2: ");
  });
});
