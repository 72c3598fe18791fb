// What doctor makes of a host's answers. test/host/install.test.ts has it ask the real ones.
import { chmodSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { optionsFor } from "../../src/cli/setup/pick-models.ts";
import { loadRoles, promptOf } from "../../src/config/roles/load.ts";
import { loadSettings } from "../../src/config/settings/load.ts";
import { CHECKOUT, runCli } from "../cli.ts";
import { tempProject } from "./folder.ts";

const MODELS = [
  { id: "opencode/gift", inputUsd: 0, outputUsd: 0 },
  { id: "local/own", inputUsd: 0, outputUsd: 0 },
  { id: "opencode/paid", inputUsd: 1, outputUsd: 2 },
];

/** Runs doctor on a script that answers as opencode 1 does. */
function doctor(files: Record<string, string>, { version = "1.19.5", prompts = {}, git = "" } = {}) {
  const { dir, dirs, write } = tempProject(files);
  const agents = loadRoles(CHECKOUT, dirs, loadSettings(dirs).settings).roles.map((role) => [
    role.name,
    {
      prompt: prompts[role.name] ?? promptOf(role),
      permission: { bash: role.name === "developer" ? "allow" : "deny" },
    },
  ]);
  const config = {
    agent: Object.fromEntries(agents),
    skills: { paths: [join(CHECKOUT, "skills")] },
    plugin_origins: [{ spec: pathToFileURL(CHECKOUT).href, source: join(dir, "opencode.json") }],
  };
  const models = MODELS.map(({ id, inputUsd: input, outputUsd: output }) =>
    [id, JSON.stringify({ cost: { input, output }, capabilities: { toolcall: true } }, null, 2)].join("\n"),
  );
  write("answers/--version", version);
  write("answers/debug", JSON.stringify(config, null, 2));
  write("answers/models", models.join("\n"));
  write("host", '#!/bin/sh\ncat "answers/$1"');
  chmodSync(join(dir, "host"), 0o755);
  if (git) {
    write("bin/git", `#!/bin/sh\ncase "$*" in *version) echo "git version ${git}";; *) exit 1;; esac`);
    chmodSync(join(dir, "bin/git"), 0o755);
  }
  const env = { ...process.env, VISUAL: "edit", PATH: `${join(dir, "bin")}${delimiter}${process.env.PATH}` };
  return runCli(["doctor", "--host", "./host"], { cwd: dir, env });
}

test("a host that is older than the oldest tested one is a fault", async () => {
  expect((await doctor({})).code).toBe(0);
  const { code, text } = await doctor({}, { version: "1.17.0" });
  expect(code).toBe(1);
  expect(text).toContain("This is opencode 1.17.0, and the squad needs 1.17.19 or later");
});

test("a git that is too old for a job is a fault", async () => {
  expect((await doctor({}, { git: "2.38.0" })).code).toBe(0);
  const { code, text } = await doctor({}, { git: "2.37.1 (Apple Git-137.1)" });
  expect(code).toBe(1);
  expect(text).toMatch(/A job needs git 2\.38 or newer, and this is git version 2\.37\.1.*\n +To mend: /);
});

test("the built package says what a setting or front matter should have been", async () => {
  const { text } = await doctor({
    ".squad.json": '{"limits": {"job_usd": "12.5"}, "isolation": "off"}',
    ".opencode/squad/reviewer.md": "---\nthinking: high\n---",
  });
  expect(text).toMatch(/job_usd: .*expected number, received string/);
  expect(text).toMatch(/isolation: .*"workspace"\|"none"/);
  expect(text).toMatch(/reviewer\.md: .*"thinking"/);
});

test("an agent's file is not moved before the config that names it is edited", async () => {
  const { text } = await doctor(
    {
      ".opencode/agents/reviewer.md": "Be kind.",
      ".opencode/opencode.json": '{"agent": {"reviewer": {"prompt": "{file:./agents/reviewer.md}"}}}',
    },
    { prompts: { reviewer: "Be kind." } },
  );
  expect(text).toMatch(/first change that to my-reviewer\.md.*\n +To mend: edit \S+opencode\.json && mv -i /);
});

test("opencode's free models are a fault for a role without a shell, and come last in its picker", async () => {
  const models = { developer: "opencode/gift", reviewer: "opencode/gift", architect: "local/own" };
  const { text } = await doctor({ ".squad.json": JSON.stringify({ models }) });
  expect(text).toMatch(/Note: opencode's free models.*\n\n1 fault\n- The reviewer's model opencode\/gift, .*403/);
  expect(optionsFor("explorer", MODELS).at(-1)?.label).toBe("opencode/gift  free, but may refuse this role");
  expect(JSON.stringify(optionsFor("developer", MODELS))).not.toContain("refuse");
});
