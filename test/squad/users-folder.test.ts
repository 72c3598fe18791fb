// Small changes and teammates work in the user's own folder.
import { chmodSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { openProject, until } from "../harness/index.ts";
import { changesOf, delegate, tryAs, unseen } from "../host/job.ts";
import { numbered, sh } from "./user.ts";

const keptIn = (text: string) => readFileSync(/is kept: \S+ in ([^\s,]+)/.exec(text)?.[1] ?? "", "utf8");

describe.concurrent("a save of the user's", () => {
  test.for([
    "cat > a.txt <<E\nnew\nE",
    "cp b.txt a.txt",
    "mv b.txt a.txt",
    "echo new | tee a.txt",
    "sed -i.bak s/e/x/ a.txt",
    "cp sub/a.txt .",
  ])("is shown before %j may write over it", async (command) => {
    const { result, project } = await tryAs(
      "developer",
      async (agent, project) => {
        await sh(agent, "true");
        await agent.call("read", { filePath: "a.txt" });
        project.write("a.txt", "mine\n");
        const together = await agent.calls([1, 2].map(() => ["bash", { command }]));
        return { together, text: project.read("a.txt"), again: await sh(agent, command) };
      },
      { files: { "a.txt": "old\n", "b.txt": "new\n", "sub/a.txt": "new\n" } },
    );
    for (const refusal of result.together) expect(refusal).toMatch(/have not seen[\s\S]*by user[\s\S]*\+mine/);
    expect([result.text, project.read("a.txt") === "mine\n"]).toEqual(["mine\n", false]);
  });

  test("can be brought back when a program writes over it, and stays theirs in the history", async () => {
    const { result, project } = await tryAs(
      "developer",
      async (agent, project) => {
        await sh(agent, "true");
        project.write("a.txt", "mine\n");
        rmSync(join(project.dir, "gone.txt"));
        return sh(agent, unseen('fs.writeFileSync("a.txt", "new")'));
      },
      { files: { "a.txt": "old\n", "gone.txt": "x\n" } },
    );
    expect(keptIn(result)).toBe("mine\n");
    expect(changesOf(project).map(({ path, agent, ranBy }) => `${path} ${ranBy?.[0].agent ?? agent}`)).toEqual([
      "a.txt user",
      "gone.txt user",
      "a.txt developer",
    ]);
  });

  test("is kept after an agent's edit too, and without the password in it", async () => {
    const { project } = await tryAs("developer", async (agent, project) => {
      await sh(agent, "true");
      project.write("a.txt", "mine\npostgres://app:s3cr3tpw@db/x\nlast\n");
      await agent.call("read", { filePath: "a.txt" });
      await agent.call("edit", { filePath: "a.txt", oldString: "last", newString: "end" });
      await sh(agent, unseen('fs.writeFileSync("a.txt", "new")'));
    });
    expect(readFileSync(changesOf(project).at(-1)?.kept ?? "", "utf8")).toBe(
      "mine\npostgres://app:[squad: key hidden]@db/x\nend\n",
    );
  });
});

test.concurrent("an ignored file of the user's needs their yes; build output and an agent's own do not", async () => {
  const { project } = await tryAs(
    "developer",
    async (agent) => {
      for (const command of [
        "echo 1 > dist/x.js; rm -r dist",
        "echo 1 > local.json",
        "echo 2 > local.json",
        "echo B=2 >> .env",
      ])
        expect(await sh(agent, command)).not.toContain("Refused");
      return sh(agent, "cp .env.example .env");
    },
    {
      files: { ".gitignore": ".env\ndist/\nlocal.json\n", ".env": "A=1\n", ".env.example": "A=\n", "dist/x.js": "" },
      onPermission: () => "reject",
    },
  );
  expect(project.permissions.map(({ patterns }) => patterns.join())).toEqual(["cp .env.example .env"]);
  expect(project.read(".env")).toBe("A=1\nB=2\n");
});

test.concurrent.for([
  "rm -rf api",
  "cp -r template/. .",
  "rsync -a template/ api",
  "rm */.env",
  "rm -f {.env,b}",
  "ln -sfn example .env",
  "sort -o .env example",
  "rm local.json",
  "rm old.db",
])("%j would lose an ignored file of the user's, and needs their yes", async (command) => {
  const { project } = await tryAs(
    "developer",
    async (agent, project) => {
      await sh(agent, "rm -r lib; cp -r plain/. api; cp example local.json; perl -Mstrict -e 1 .env");
      await sh(agent, "mv my.db old.db");
      project.write("local.json", "the user's settings");
      await agent.call("read", { filePath: "local.json" });
      await sh(agent, command);
    },
    {
      files: {
        ...{ ".gitignore": ".env\n*.db\nlocal.json\ndist/\n", ".env": "A=1", "my.db": "rows", example: "A=" },
        ...{ "api/.env": "A=1", "api/a.js": "", "template/.env": "A=", "plain/b.js": "" },
        ...{ "lib/a.js": "", "lib/dist/a.js": "" },
      },
      onPermission: () => "reject",
    },
  );
  expect(project.permissions.map(({ patterns }) => patterns.join())).toEqual([command]);
});

test.concurrent("a file that is no longer ignored is no change, and git's output in a log is no revert", async () => {
  const { project } = await tryAs(
    "developer",
    async (agent) => {
      await sh(agent, "git show --stat > old.log");
      await sh(agent, "echo '*.log' > .gitignore; echo new > made.yml");
    },
    {
      files: { ".gitignore": "*.yml\n*.log\n", "local.yml": "pin: 1234\n", "old.log": "" },
      onPermission: () => "once",
    },
  );
  const paths = changesOf(project).map(({ path }) => path);
  expect([paths.sort(), project.permissions]).toEqual([[".gitignore", "made.yml"], []]);
});

test.concurrent("a command's result shows what it did to files that its author had read, which then count as seen", async () => {
  const format = unseen(
    'for (const f of ["a.txt", "big.txt", "other.txt"]) fs.writeFileSync(f, fs.readFileSync(f, "utf8").toUpperCase())',
  );
  const { result } = await tryAs(
    "developer",
    async (agent) => {
      for (const filePath of ["a.txt", "big.txt"]) await agent.call("read", { filePath });
      const edit = (filePath: string) => agent.call("edit", { filePath, oldString: "LINE 1\n", newString: "x\n" });
      return [await sh(agent, format), await edit("a.txt"), await edit("big.txt")];
    },
    { files: { "a.txt": "line 1\n", "big.txt": numbered().repeat(100), "other.txt": "line 1\n" } },
  );
  expect(result[0]).toMatch(/\+LINE 1[\s\S]*read before you edit: big.txt$/);
  expect(result.slice(1)).toEqual([expect.stringContaining("applied"), expect.stringContaining("Read it again")]);
});

test.concurrent("the history names teammates, and both of two commands where it cannot tell them apart", async () => {
  const waitFor = (name: string) => `until test -f ${name}; do sleep 0.02; done`;
  const commands = {
    one: `touch one.pid; ${waitFor("two.pid")}; ${unseen('fs.writeFileSync("unclear.txt", "x")')}; ${waitFor("named.txt")}`,
    two: `touch two.pid; echo x > named.txt; ${waitFor("end.pid")}`,
  };
  const project = await openProject({
    files: { ".gitignore": "*.pid", "run.sh": "x" },
    onPermission: () => "once",
    script: {
      async orchestrator(agent) {
        for (const name of ["one", "two"]) await agent.call("teammate", { op: "spawn", name, prompt: name });
        for (const name of ["one", "two"]) await agent.call("teammate", { op: "wait", name });
      },
      async developer(agent) {
        const name = agent.prompt.slice(0, 3);
        await sh(agent, commands[name]);
        if (name === "two") return;
        await agent.call("write", { filePath: "empty.txt", content: "" });
        chmodSync(join(project.dir, "run.sh"), 0o755);
        project.write("end.pid", "");
      },
    },
  });
  await (await project.session()).say("go");
  const of = (path: string) => changesOf(project).find((change) => change.path === path);
  const ranBy = (path: string) =>
    of(path)
      ?.ranBy.map(({ agent }) => agent)
      .sort();
  expect([ranBy("unclear.txt"), ranBy("named.txt")]).toEqual([["one", "two"], ["two"]]);
  expect(of("empty.txt")).toMatchObject({ agent: "one", diff: "[new empty file]" });
  expect((await until(() => of("run.sh"))).diff).toBe("[mode 100644 → 100755]");
});

describe.concurrent("a small change", () => {
  const report = async (command: string, options = {}) => {
    const files = { "package.json": '{"scripts": {"test": "echo broken; exit 1"}}', "lib/kept.js": "old" };
    const script = {
      developer: (agent) => sh(agent, command).then(() => agent.call("write", { filePath: "a.txt", content: "x" })),
    };
    const prepare = (_, workspace) => workspace.write(".gitignore", "lib/\n");
    return (
      await tryAs("orchestrator", (agent) => delegate(agent, "developer"), { files, script, prepare, ...options })
    ).result;
  };

  test("counts a committed file under an ignored folder but no virtualenv, and runs the usual tests", async () => {
    const venv = "mkdir -p myenv/lib; touch myenv/pyvenv.cfg; for n in $(seq 30); do touch myenv/lib/$n.py; done";
    expect(await report(`${venv}; echo new >> lib/kept.js`)).toMatch(
      /Changed files: a.txt, lib\/kept.js\n- failed: npm test[\s\S]*broken/,
    );
  });

  test("runs none with an empty list, or where the user wants to be asked", async () => {
    expect(await report("true", { settings: { checks: [] } })).toMatch(/No checks were run.$/);
    expect(await report("true", { config: { permission: { bash: { "npm *": "ask" } } } })).toMatch(
      /No checks were run.\n.*rules keep `npm test`/,
    );
  });
});

test.concurrent("a sweep asks only where it would take an ignored file, and a file with a password keeps its diff", async () => {
  const url = (host: string) => `connect("postgres://app:s3cr3tpass@${host}/db");\n`;
  const { project } = await tryAs(
    "build",
    async (agent) => {
      await agent.call("write", { filePath: "db.js", content: url("new") });
      for (const command of ["find . -name '*.pyc' -delete", "find . -name '*.db' -delete", "git clean -fdx"])
        await sh(agent, command);
    },
    {
      files: {
        ".gitignore": "*.db\n*.pyc\n.env\n",
        ".env": "A=1",
        "data/my.db": "x",
        "a.pyc": "",
        "db.js": url("old"),
      },
      onPermission: ({ patterns }) => (patterns.join().includes("clean") ? "reject" : "once"),
    },
  );
  expect(project.permissions.map(({ patterns }) => patterns.join())).toEqual([
    "find . -name '*.db' -delete",
    "git clean -fdx",
  ]);
  expect(changesOf(project)[0]).toMatchObject({
    added: 1,
    removed: 1,
    diff: expect.stringMatching(/^(?![\s\S]*s3cr3t)[\s\S]*@new/),
  });
});
