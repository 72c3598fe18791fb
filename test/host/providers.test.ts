import { expect, test } from "vitest";
import { done, write } from "../actors.ts";
import { openProject } from "../harness/index.ts";
import { answering, changesOf, chats, openSquad, tryAs } from "./job.ts";

const KEY = "sk-scripted-0123456789";

test("a provider from the settings is used with its key, by default, and others are skipped with a message", async () => {
  const project = await openProject({
    env: { LOCAL_KEY: KEY },
    config: { model: undefined },
    script: { orchestrator: () => "Hi." },
    prepare(_, { write, modelUrl }) {
      const local = { baseUrl: modelUrl, apiKey: "{env:LOCAL_KEY}", model: "mine", label: "My box" };
      const providers = {
        local,
        odd: { ...local, type: "anthropic" },
        bare: { model: "x" },
        off: { ...local, disabled: true },
      };
      write(".squad.json", JSON.stringify({ providers }));
    },
  });
  await (await project.session()).say("Hi.");
  const [request] = chats(project, "orchestrator");
  expect(request).toMatchObject({ model: "mine", headers: { authorization: `Bearer ${KEY}` } });
  expect(JSON.stringify(request.body.messages)).toMatch(/odd.* is skipped: its type.*bare.* needs a baseUrl/);
  expect(await project.providers()).toEqual([
    { id: "local", name: "My box" },
    { id: "scripted", name: "Scripted" },
  ]);
});

test("a known provider is adjusted, and its key reaches no prompt, board, history or log", async () => {
  const { project, session } = await openSquad({
    quick: true,
    settings: { providers: { scripted: { apiKey: KEY } }, checks: ["cat .squad.json; false"] },
    onQuestion: answering({ acceptance: ["Overrule"] }),
    script: {
      developer: async (agent) => {
        await agent.call("read", { filePath: ".squad.json" });
        await agent.call("bash", { command: "cp .squad.json copy.txt; cat copy.txt" });
        await write(agent, "a.txt", "hello\n");
        await done(agent);
      },
    },
  });
  expect(await session.say("start")).toContain("done");
  expect(chats(project, "developer")[0]).toMatchObject({ model: "main", headers: { authorization: `Bearer ${KEY}` } });
  const everything = [
    project.requests.map(({ body }) => body),
    changesOf(project),
    project.read(".boards/greet/journal.jsonl"),
    project.log(),
  ];
  expect(JSON.stringify(everything)).toContain("key hidden");
  expect(JSON.stringify(everything)).not.toContain(KEY);
});

test("the placeholder of a key is never written, also to a file that the user would be asked about", async () => {
  const { result, project } = await tryAs(
    "developer",
    (agent) =>
      agent.calls(
        ["a.txt", "sub/opencode.json"].map((filePath) => ["write", { filePath, content: "[squad: key hidden]" }]),
      ),
    { settings: { providers: { scripted: { apiKey: KEY } } }, onPermission: () => "once" },
  );
  expect(result).toEqual(Array(2).fill(expect.stringContaining("stands for a secret")));
  expect(project.git("status", "--porcelain")).toBe("");
});
