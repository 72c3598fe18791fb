import { expect, test } from "vitest";
import { SquadConfig } from "../../src/config/roles/squad-config.ts";
import { teammateRole } from "../../src/guard/spawn.ts";
import { inputRefusal, repaired, TOOLS } from "../../src/plugin/tools/contract.ts";
import { evidenceFault } from "../../src/runner/evidence.ts";
import { CHECKOUT } from "../cli.ts";
import { tempProject } from "./folder.ts";

const stage = { id: "a", title: "T", brief: "B", requirements: ["R1"] };

test.for([
  ["squad_verdict", { verdict: "approve", requirements: [], issues: [{ problem: "It loses data." }] }],
  ["squad_plan", { design: "D", tests: ["npm test"], stages: [] }],
  ["squad_plan", { design: "D", checks: "[npm test]", stages: [] }],
  ["squad_plan", { design: "D", checks: [], stages: [{ ...stage, files: "a.ts, b.ts" }] }],
  ["squad_start", { title: "T", requirements: '["one", "tw' }],
  ["squad_start", { title: "T", requirements: '{"R1": "one"}' }],
] as const)("%s refuses %j, where a guess would lose what was meant", ([name, input]) => {
  const tool = TOOLS.find((one) => one.name === name);
  expect(inputRefusal(tool, repaired(tool, input))).toMatch(/^Refused/);
});

test("citations are looked up in every usual form", () => {
  const { dirs } = tempProject({ "src/a.ts": "1\n2\n3\n", "index.ts": "1\n" });
  const faultOf = (evidence) => evidenceFault(evidence, { folder: dirs, passed: [], deletedPaths: [] });
  const sound = [
    ...["src/a.ts:3 uses `Math.max` (line 4)", "[a.ts:1](src/a.ts#L1)", "_src/a.ts:1_", "@src/a.ts:1", "b/src/a.ts:1"],
    ...["src/a.ts at line 3", "src/a.ts (L2-3)", "src/a.ts:1, 12 tests pass", "src/a.ts#L1C9", "src\\a.ts:1"],
  ];
  const unsound = ["src/a.ts:1,999", "src/a.ts:1 - 999", "src/a.ts#L1C2-L999C1", "src/fake\\index.ts:1"];
  expect([sound.filter(faultOf), unsound.filter(faultOf)]).toEqual([[], unsound]);
});

test("a teammate's role is taken in any case, and another agent's developer is its own kind", () => {
  const user = { userConfig: () => ({ shared: [], own: [] }), smallModel: () => undefined };
  const config = new SquadConfig(CHECKOUT, tempProject().dirs, {}, user);
  expect(["@Explorer", "Developer"].map((given) => teammateRole(config, "build", given))).toEqual([
    "explorer",
    "build",
  ]);
});
