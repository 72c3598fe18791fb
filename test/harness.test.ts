import { describe, expect, test } from "vitest";
import { openProject, type ProjectOptions, until } from "./harness/index.ts";

async function bareHost(options: ProjectOptions) {
  const project = await openProject({ plugin: false, ...options });
  return { project, session: await project.session({ agent: "build" }) };
}

const colour = {
  questions: [{ header: "Colour", question: "Which colour?", options: [{ label: "Red", description: "Warm" }] }],
};

describe("the scripted model", () => {
  test("calls tools by the same names on both hosts", async () => {
    const { project, session } = await bareHost({
      files: { "a.txt": "one\n" },
      script: {
        async build({ tools, call, calls }) {
          expect(tools).toEqual(expect.arrayContaining(["bash", "task", "edit"]));
          await call("edit", { filePath: "a.txt", oldString: "one", newString: "two" });
          await call("write", { filePath: "b.txt", content: "three\n" });
          const results = await calls([
            ["read", { filePath: "a.txt" }],
            ["bash", { command: "cat b.txt" }],
            ["grep", { pattern: "thr.e" }],
          ]);
          expect(results).toEqual(["two", "three", "b.txt"].map((text) => expect.stringContaining(text)));
        },
      },
    });
    expect(await session.say("Go")).toBe("Done.");
    expect(await session.transcript()).toMatch(/Go.*three.*Done\./s);
    expect(project.git("status", "--short")).toBe(" M a.txt\n?? b.txt");
  });

  test("plays a child session beside its parent", async () => {
    const { project, session } = await bareHost({
      script: {
        build: ({ prompt, call }) =>
          prompt.includes("Look") ? "Found it." : call("task", { subagent_type: "general", prompt: "Look" }),
      },
    });
    expect(await session.say("Delegate")).toContain("Found it.");
    const [child] = await session.children();
    expect(await project.attach(child?.id ?? "").say("Look again")).toBe("Found it.");
  });

  test("runs on the model and variant that the session names", async () => {
    const { project } = await bareHost({
      script: { build: ({ model, request, tools }) => `${model} ${request.reasoning_effort} ${tools}` },
    });
    const on = async (options: object) => (await project.session({ agent: "build", ...options })).say("Go");
    expect(await on({ variant: "high" })).toMatch(/^main high/);
    expect(await on({ model: "gpt-5" })).toMatch(/^gpt-5 .*apply_patch/);
  });

  test("starts anew when the host retries a failure", async () => {
    let tries = 0;
    const { session } = await bareHost({ script: { build: ({ fail, prompt }) => (tries++ ? prompt : fail(500)) } });
    expect(await session.say("Again")).toContain("Again");
  });

  test("can give an empty answer", async () => {
    const { session } = await bareHost({ script: { build: () => "" } });
    expect(await session.say("Go")).toBe("");
  });

  test("fails the test when a role has no actor", async () => {
    const { project, session } = await bareHost({});
    await expect(session.say("Go")).rejects.toThrow("no actor for the build");
    project.errors.length = 0;
  });

  test("leaves compaction to the harness, asked for or not", async () => {
    const { project, session } = await bareHost({
      script: { build: ({ prompt, usage }) => usage({ input: prompt.endsWith("Fill") ? 49_000 : 1000 }) },
    });
    const compactions = () => project.requests.filter(({ kind }) => kind === "compaction").length;
    await session.say("Go");
    await session.compact();
    expect(compactions()).toBe(1);
    const tiny = await project.session({ agent: "build", model: "tiny" });
    await tiny.say("Fill");
    await tiny.say("Go on");
    expect(compactions()).toBe(2);
  });
});

describe.concurrent("the user", () => {
  test("answers questions and permission requests", async () => {
    const { project, session } = await bareHost({
      config: { permission: { bash: "ask" } },
      script: {
        build: async ({ call }) => (await call("bash", { command: "echo hi" })) + (await call("question", colour)),
      },
    });
    project.onPermission = () => "once";
    project.onQuestion = () => "Teal";
    expect(await session.say("Go")).toMatch(/hi.*Teal/s);
    expect(project.permissions).toMatchObject([{ session: session.id, permission: "bash", patterns: ["echo hi"] }]);
    expect(project.questions).toMatchObject([{ header: "Colour", question: "Which colour?", options: ["Red"] }]);
  });

  test("ends a turn by dismissing a question", async () => {
    const { project, session } = await bareHost({ script: { build: ({ call }) => call("question", colour) } });
    const turn = session.say("Go");
    await (await project.nextQuestion()).dismiss();
    await turn;
    project.script.build = () => "Anew.";
    expect(await session.say("Go")).toBe("Anew.");
  });

  test("is heard in the middle of a turn", async () => {
    const { project, session } = await bareHost({
      script: { build: (agent) => agent.call("question", colour).then(() => agent.prompt) },
    });
    void session.say("Go");
    const question = await project.nextQuestion();
    const turn = session.say("Also this");
    await until(async () => (await session.transcript()).includes("Also this"));
    await question.answer("Red");
    expect(await turn).toContain("Also this");
  });

  test("aborts a tool call, and a model that hangs", async () => {
    const { project, session } = await bareHost({
      script: { build: ({ call }) => call("bash", { command: "touch started; sleep 60" }) },
    });
    const turn = session.say("Go");
    await until(() => project.exists("started"));
    await session.abort();
    await turn;
    await new Promise((asked) => {
      project.script.build = ({ hang }) => {
        asked(true);
        return hang();
      };
      void session.say("Go");
    });
    expect(await session.busy()).toBe(true);
    await session.abort();
    await until(async () => !(await session.busy()));
  });

  test("runs a command in a subfolder without git", async () => {
    const { session } = await bareHost({
      git: false,
      subfolder: "app",
      files: { "app/.opencode/commands/greet.md": "Greet $ARGUMENTS" },
      script: { build: ({ prompt }) => `Heard ${prompt}` },
    });
    await session.command("greet", "Ada");
    expect(await session.transcript()).toContain("Heard Greet Ada");
  });
});
