import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { locate } from "../../src/base/project-dirs.ts";
import { loadRoles } from "../../src/config/roles/load.ts";
import { loadSettings } from "../../src/config/settings/load.ts";
import { Protected } from "../../src/guard/protected.ts";
import { loadCommands } from "../../src/plugin/commands/files.ts";
import { tempProject } from "./folder.ts";

describe("settings", () => {
  test("the nearest project file wins over the global one, which wins over the plugin's options", () => {
    const { dir, dirs, write } = tempProject({ ".squad.json": '{"limits": {"job_usd": 1}}', "deep/x": "" });
    write(join(dirs.config, "squad.json"), '{"limits": {"job_usd": 2, "idle_minutes": 2}}');
    const { settings } = loadSettings(locate(join(dir, "deep")), { limits: { idle_minutes: 3, check_minutes: 3 } });
    expect(settings.limits).toEqual({
      job_usd: 1,
      idle_minutes: 2,
      check_minutes: 3,
      proof_minutes: 3,
      assignment_calls: 200,
    });
  });

  test("settings and roles in OPENCODE_CONFIG_DIR lie between the global ones and the project's, and are protected", () => {
    const { dir, dirs, write } = tempProject({
      ".squad.json": '{"limits": {"job_usd": 1}}',
      "../extra/squad.json": '{"limits": {"job_usd": 2, "idle_minutes": 2}}',
      "../extra/squad/auditor.md": "---\nextends: reviewer\n---\nExtra.",
      ".opencode/squad/auditor.md": "Project.",
    });
    write(join(dirs.config, "squad.json"), '{"limits": {"idle_minutes": 3, "check_minutes": 3}}');
    vi.stubEnv("OPENCODE_CONFIG_DIR", join(dir, "../extra"));
    const { settings } = loadSettings(dirs);
    expect(settings.limits).toMatchObject({ job_usd: 1, idle_minutes: 2, check_minutes: 3 });
    expect(loadRoles(process.cwd(), dirs, settings).roles.at(-1)?.body).toMatch(/Extra\.\s+Project\.$/);
    for (const file of [
      join(dir, "../extra/squad.json"),
      join(dir, "../extra/squad/new.md"),
      join(dirs.config, "squad.json"),
    ])
      expect(JSON.stringify(new Protected(dirs, process.cwd()).writes([file]))).toContain(
        "only the plugin and the user write",
      );
  });

  test("an OCATeam file stands in for a missing .squad.json", () => {
    const gates = {
      phase_0_requirements: "mandatory",
      phase_1_design: "mandatory",
      phase_3_final: "mandatory",
      delivery_stage_approval: true,
    };
    const { dirs, write } = tempProject({ ".ocat.json": JSON.stringify({ _comment: "x", version: "0.3.0", gates }) });
    expect(loadSettings(dirs)).toMatchObject({ faults: [], settings: { gates: { delivery_stage_approval: true } } });
    write(".squad.json", "");
    expect(loadSettings(dirs)).toMatchObject({ faults: [], settings: { gates: { delivery_stage_approval: false } } });
  });

  test.for([
    ['{\n"checks": []\n"max_parallel": 2}', ":3: comma expected"],
    ['{\n\n"max_paralel": 2}', ':3: unknown setting "max_paralel"'],
    ['{"gates": {\n"phase_1_design": false}}', ":2: gates.phase_1_design: this gate cannot be switched off"],
    ['{"models": {"developer": "sonnet"}}', ':1: models.developer: expected "provider/model"'],
    ["[]", ":1: settings: "],
    [Buffer.from("{}", "utf16le"), ":1: this is not UTF-8"],
  ])("%j is reported with its line and cause", ([text, fault]) => {
    expect(loadSettings(tempProject({ ".squad.json": text }).dirs).faults).toEqual([
      expect.stringContaining(`.squad.json${fault}`),
    ]);
  });

  test("the schema for editors has every setting", () => {
    const schema = JSON.parse(readFileSync("dist/squad.schema.json", "utf8"));
    expect(Object.keys(schema.properties)).toEqual(
      expect.arrayContaining(Object.keys(loadSettings(tempProject().dirs).settings)),
    );
    expect(schema.required).toBeUndefined();
  });
});

describe("role files", () => {
  function rolesWith(files: Record<string, string>) {
    const { dirs } = tempProject(
      Object.fromEntries(Object.entries(files).map(([name, text]) => [`.opencode/squad/${name}`, text])),
    );
    return loadRoles(process.cwd(), dirs, loadSettings(dirs).settings);
  }

  test("the shipped files load", () => {
    const { roles, faults } = rolesWith({});
    expect(faults).toEqual([]);
    expect(roles.map(({ body }) => body.length > 200)).toEqual(Array(5).fill(true));
    expect(loadCommands(process.cwd())).toHaveLength(3);
  });

  test.for([
    ["x.md", "Just text.", 'add "extends: <role>"'],
    ["x.md", "---\nextends: [\n---", "x.md: "],
    ["x.md", "---\nextends: reviewer\n# Title", "no closing"],
    ["x.md", "---js\n{ extends: process.exit(1) }\n---", "must be YAML"],
    ["x.md", "---\nextends: x\n---", "circle"],
    ["x.md", "---\nextends: orchestrator\n---", "one orchestrator"],
    ["build.md", "---\nextends: developer\n---", "opencode's own"],
    ["reviewer.md", "---\nextends: developer\n---", "cannot extend"],
    ["reviewer.md", "---\ncolor: red\n---", "color"],
  ])("%s with %j names its fault and takes no role down", ([name, text, fault]) => {
    const { roles, faults } = rolesWith({ [name]: text });
    expect(faults).toEqual([expect.stringContaining(fault)]);
    expect(roles.map(({ base }) => base)).toEqual(["orchestrator", "architect", "developer", "reviewer", "explorer"]);
  });
});
