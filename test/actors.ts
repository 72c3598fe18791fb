// A well-behaved scripted squad. A test swaps in the one actor that it wants to see misbehave.
import type { Actor, Agent, Script } from "./harness/script.ts";

export const REQUEST = { title: "Greet", requirements: ["greet() says hello"] };
export const QUICK = { ...REQUEST, quick: true };
export const BOARD = ".boards/greet/board.md";
export const JOURNAL = ".boards/greet/journal.jsonl";

export const stage = (id: string, more = {}) => ({
  id,
  title: `Stage ${id}`,
  brief: `Write ${id}.txt`,
  files: [`${id}.txt`],
  requirements: ["R1"],
  checks: [`test -f ${id}.txt`],
  ...more,
});

export const planOf = (stages: object[], checks: string[] = []) => ({ design: "One file per stage.", checks, stages });

export const checking = (command: string) => planOf([stage("a", { checks: [command] })]);

export const assignmentOf = (agent: Agent) => /^Assignment: (.*)$/m.exec(agent.prompt)?.[1] ?? "";
export const stageOf = (agent: Agent) => assignmentOf(agent).split(" ").at(-1) ?? "";

/** Does what each `Next:` line says, and returns the result that asks it to speak. */
export async function follow(agent: Agent, first: string) {
  let result = first;
  for (let calls = 0; calls < 60; calls++) {
    const tool = /^Next: call (\w+)/.exec(result.trim().split("\n").at(-1) ?? "")?.[1];
    if (!tool) return result;
    result = await agent.call(tool, tool === "question" ? { questions: [] } : {});
  }
  throw new Error(`The job goes in circles: ${result}`);
}

/** Opens the job when told "start", and otherwise goes on with it. */
export const lead =
  (request: object = REQUEST): Actor =>
  async (agent) =>
    follow(
      agent,
      await (/^"?start/m.test(agent.prompt) ? agent.call("squad_start", request) : agent.call("squad_run", {})),
    );

export const takeOver: Actor = async (agent) => follow(agent, await agent.call("squad_run", { job: "greet" }));

export const planner =
  (plan: object): Actor =>
  (agent) =>
    agent.call("squad_plan", plan);

export const bash = (agent: Agent, command: string) => agent.call("bash", { command });

/** The turn ends with the report, so this never returns. */
export const done = (agent: Agent, summary = "Wrote it.") => agent.call("squad_report", { status: "done", summary });

export async function write(agent: Agent, filePath: string, content: string) {
  const result = await agent.call("write", { filePath, content });
  if (!result.includes("have not seen")) return result;
  await agent.call("read", { filePath });
  return agent.call("write", { filePath, content });
}

/** Writes the file that is named after its stage, or a.txt in a job without a design. */
export const developer: Actor = async (agent) => {
  await write(agent, `${stageOf(agent).replace(/^all$/, "a")}.txt`, "hello\n");
  await done(agent);
};

export function approval(agent: Agent, evidence?: string) {
  const ids = /^Under review: (R[\dR, ]+)/m.exec(agent.prompt)?.[1]?.split(", ") ?? [];
  const stages = [...agent.prompt.matchAll(/^([\w.-]+): .*\n.*\nRequirements:/gm)].map(([, id]) => id).join(", ");
  const cited = /^\+\+\+ b\/(.*?)\t?$/m.exec(agent.prompt)?.[1];
  const found =
    assignmentOf(agent) === "design review" ? stages : (/^- passed: (.*)$/m.exec(agent.prompt)?.[1] ?? `${cited}:1`);
  return {
    verdict: "approve",
    requirements: ids.map((id) => ({ id, met: true, evidence: evidence ?? found })),
    findings: [],
  };
}

export const approve: Actor = (agent) => agent.call("squad_verdict", approval(agent));

export const reject = (agent: Agent, problem = "It is rude.") =>
  agent.call("squad_verdict", {
    verdict: "reject",
    requirements: [{ id: "R1", met: false, evidence: "none" }],
    findings: [{ dimension: "user_value", where: "a.txt:1", problem }],
  });

/** Rejects the assignments for which `when` is true, and approves the others. */
export const reviewerWho =
  (when: (assignment: string, agent: Agent) => boolean): Actor =>
  (agent) =>
    when(assignmentOf(agent), agent) ? reject(agent) : approve(agent);

export function rejectsOnce(name: string): Actor {
  let times = 0;
  return reviewerWho((assignment) => assignment === name && times++ === 0);
}

export const squad = (script: Script = {}, plan: object = planOf([stage("a")])): Script => ({
  orchestrator: lead(),
  architect: planner(plan),
  developer,
  reviewer: approve,
  ...script,
});

/** Plays the first actor on its first turn, the second on the next, and the last from then on. */
export function inTurn(...actors: Actor[]): Actor {
  let turn = 0;
  return (agent) => actors[Math.min(turn++, actors.length - 1)](agent);
}
