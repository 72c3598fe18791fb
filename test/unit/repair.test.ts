import { expect, test } from "vitest";
import { inputRefusal, repaired, TOOLS } from "../../src/plugin/tools/contract.ts";
import { tempProject } from "./folder.ts";

function taken(name: string, input: object) {
  const tool = TOOLS.find((one) => one.name === name);
  return inputRefusal(tool, repaired(tool, input)) ?? repaired(tool, input);
}

test.for([
  ['["one", "two"]', ["one", "two"]],
  ["- one\n- two", ["one", "two"]],
  [['["one", "two"]'], ["one", "two"]],
  ["one", ["one"]],
  [["one", "", null], ["one"]],
])("requirements sent as %j are a list", ([requirements, list]) => {
  const unused = { context: "", checks: [""], amend: null, quick: "True" };
  expect(taken("squad_start", { Title: 7, requirements, ...unused })).toEqual({
    title: "7",
    requirements: list,
    quick: true,
  });
});

test("a verdict, a plan and a reminder are taken in any plain spelling", () => {
  const requirements = '[{"id": "r1", "met": "true", "evidence": "a.ts:1"}]';
  expect(taken("squad_verdict", { verdict: "APPROVED", requirements, findings: null })).toEqual({
    verdict: "approve",
    requirements: [{ id: "R1", met: true, evidence: "a.ts:1" }],
    findings: [],
  });
  const stages = { id: 1, title: "T", brief: "B", files: "a.ts", requirements: "r1, 2", after: [], proof: "" };
  expect(taken("squad_plan", { design: "D", checks: '[ -f "a.ts" ]', stages })).toEqual({
    design: "D",
    checks: ['[ -f "a.ts" ]'],
    stages: [{ id: "1", title: "T", brief: "B", files: ["a.ts"], requirements: ["R1", "R2"] }],
  });
  expect(taken("schedule", { op: "Create", delay_seconds: "5", fireAt: "" })).toEqual({
    op: "create",
    delaySeconds: 5,
  });
});

test.for([
  ["squad_verdict", { verdict: "approve with changes" }],
  ["squad_verdict", { verdict: "approve", requirements: [{ id: "R1", met: "partly", evidence: "" }] }],
  ["squad_start", { title: "T", requirements: '["one", "two",]' }],
  ["squad_start", { title: "T", requirements: "one\ntwo" }],
  ["squad_report", { status: "", summary: "S" }],
] as const)("%s refuses %j, which could mean several things", ([name, input]) => {
  expect(taken(name, input)).toMatch(/^Refused/);
});

test.for([
  ["添加 折扣码", "添加-折扣码"],
  ["Größe ändern, Café", "große-andern-cafe"],
  ["../?", "job"],
])("a job titled %j is named %j", ([title, id]) => {
  expect(tempProject().jobs.create(title).id).toBe(id);
});
