import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { bash, checking, developer, follow, REQUEST } from "../actors.ts";
import { openEditor } from "../harness/acp.ts";
import { hostVersion, systemOf } from "../harness/index.ts";
import { tempFolder } from "../harness/sandbox.ts";
import { Workspace } from "../harness/workspace.ts";
import { PICTURE } from "../picture.ts";
import { chats, delegate, openSquad, tryAs } from "./job.ts";

const PLUGIN = `export default {
  id: "database",
  server: async () => ({ "shell.env": async (_, { env }) => void (env.FROM_PLUGIN = "plugin") }),
  setup: async (ctx) => void (await ctx.shell.hook("create.before", ({ env }) => void (env.FROM_PLUGIN = "plugin"))),
};`;

describe.concurrent("the user's environment", () => {
  test("a job has their shell, variables, picture and skills, and no child's end reads as an abort", async () => {
    const plugin = tempFolder("plugin");
    writeFileSync(
      join(plugin, "package.json"),
      '{"type":"module","exports":{".":"./index.js","./server":"./index.js"}}',
    );
    writeFileSync(join(plugin, "index.js"), PLUGIN);
    const where = 'echo "$0 $FROM_PLUGIN $FROM_TERMINAL/$npm_config_offline"';
    const expected = `/bin/sh plugin ${hostVersion === 2 ? "terminal/" : "/true"}`;
    let printed = "";
    const { project, session } = await openSquad({
      config: { shell: "/bin/sh", model: "scripted/seeing" },
      files: { ".opencode/skills/style/SKILL.md": "---\nname: style\ndescription: House style\n---\nNo semicolons.\n" },
      prepare(_, { read, write }) {
        const config = JSON.parse(read("opencode.json"));
        write("opencode.json", JSON.stringify({ ...config, plugin: [...config.plugin, `file://${plugin}`] }));
      },
      plan: checking(`test -f a.txt && test "$(${where})" = "${expected}"`),
      script: {
        async developer(agent) {
          printed = await bash(agent, where);
          await developer(agent);
        },
      },
    });
    if (hostVersion === 2) {
      const variables = { ...project.env, FROM_TERMINAL: "terminal", npm_config_offline: undefined };
      await project.http("PUT", `/api/session/${session.id}/environment`, { variables });
    }
    expect(await session.say("start", { files: [PICTURE] })).toContain("Job greet: done");
    expect(printed).toContain(expected);
    for (const role of ["architect", "reviewer"]) {
      const { body } = chats(project, role)[0];
      expect(systemOf(body).match(/(?<=<name>).*(?=<\/name>)/g)).toEqual(["style"]);
      expect(JSON.stringify(body.messages)).toContain(PICTURE.data);
    }
    for (const { id } of await session.children())
      expect(
        project
          .log()
          .match(new RegExp(`.*${id}.*`, "g"))
          ?.join("\n"),
      ).not.toMatch(/abort|interrupt|stopped/i);
  });

  test("a command that is still printing is a sign of life, and a delegated child falls back", async () => {
    const { result } = await tryAs("orchestrator", (agent) => delegate(agent, "developer"), {
      settings: { limits: { idle_minutes: 0.08 }, models: { developer: ["scripted/other", "scripted/main"] } },
      script: {
        developer: (agent) =>
          agent.model === "other" ? agent.fail(401) : bash(agent, "for n in $(seq 13); do echo $n; sleep 0.5; done"),
      },
    });
    expect(result).toMatch(/has finished[\s\S]*13/);
  });

  test("over ACP a gate parks and says how to sign, and a child's prompt does not hang", async ({ onTestFinished }) => {
    const project = await new Workspace({
      config: { default_agent: "orchestrator", permission: { edit: "ask" } },
      script: {
        async orchestrator(agent) {
          const delegated = await delegate(agent, "developer");
          return `${delegated}\n${await follow(agent, await agent.call("squad_start", REQUEST))}`;
        },
        developer: (agent) => agent.call("write", { filePath: "a.txt", content: "" }),
      },
    }).open();
    const editor = await openEditor(project);
    onTestFinished(() => {
      editor.close();
      return project.close();
    });
    const said = await project.guard(editor.say("start"));
    expect(said).toContain(hostVersion === 1 ? "needs permission for edit: a.txt" : "Changed files: a.txt");
    expect(said).toContain("opencode-squad sign");
  });
});
