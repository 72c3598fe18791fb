import { readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import type { Agent } from "../harness/index.ts";
import { stateOf, tryAs } from "../host/job.ts";

const read = (agent: Agent, filePath = "a.txt") => agent.call("read", { filePath });
const put = (agent: Agent, content: string, filePath = "a.txt") => agent.call("write", { filePath, content });
const files = { "a.txt": "one\n" };

describe.concurrent("the file change gate", () => {
  test("a read of part of the file does not clear a whole write, and a refusal shows nothing that may not be read", async () => {
    const { result } = await tryAs(
      "build",
      async (agent, project) => {
        await read(agent);
        await put(agent, "x\n", "hr.txt");
        project.write("a.txt", "one\nmine\n");
        project.write("hr.txt", "salary\n");
        await agent.call("read", { filePath: "a.txt", limit: 1 });
        return [await put(agent, "lost\n"), await put(agent, "lost\n", "hr.txt")];
      },
      { files, config: { permission: { read: { "hr.txt": "deny" } } } },
    );
    expect(result[0]).toContain("+mine");
    expect(result[1]).toMatch(/^(?![\s\S]*salary).*Refused/);
  });

  test("never keeps or shows the contents of ignored files and secrets", async () => {
    const paths = [".env", "keys/site.pem", "local.conf"];
    const { result, project } = await tryAs(
      "build",
      async (agent, project) => {
        for (const path of paths) await put(agent, "hunter1\n", path);
        await agent.call("bash", { command: "echo hunter2 >> .env" });
        await put(agent, "-----BEGIN PRIVATE KEY-----\nhunter4hunter4\n", "deploy");
        for (const path of paths) project.write(path, "hunter3\n");
        return agent.calls(paths.map((filePath) => ["write", { filePath, content: "x" }]));
      },
      { files: { ".gitignore": "local.*\n", ".env": "hunter0\n" } },
    );
    for (const refusal of result) expect(refusal).toMatch(/^(?![\s\S]*hunter)[\s\S]*contents not recorded/);
    const state = stateOf(project);
    const stored = readdirSync(state, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
    expect(stored.map((entry) => project.read(join(entry.parentPath, entry.name))).join()).not.toContain("hunter");
    expect(project.git("--git-dir", join(state, "git"), "ls-files", ":/")).not.toContain(".env");
  });
});
