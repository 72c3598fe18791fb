// Whole jobs in the real host: what the lead costs, whether the prompt cache holds, and how long it takes.
import { approve, assignmentOf, developer, JOURNAL, planOf, reject, squad, stage, stageOf } from "../test/actors.ts";
import { Project, type ProjectOptions } from "../test/harness/project.ts";
import type { Actor } from "../test/harness/script.ts";
import { buildRelease, RELEASE } from "./release.ts";
import { inOrderOf, median, printTable, spread } from "./table.ts";
import { cacheBreaks, inputOf } from "./tokens.ts";

const LATENCY_MS = 5000;

/** The stages take from two to five model calls. */
const uneven: Actor = async (agent) => {
  const number = Number(stageOf(agent).slice(1));
  for (let step = 0; step < number % 4; step++) await agent.call("glob", { pattern: "*.txt" });
  await developer(agent);
};

async function runJob(stages: number, rejectEvery: number, options: ProjectOptions = {}, writer = developer) {
  const plan = planOf(Array.from({ length: stages }, (_, index) => stage(`s${index + 1}`)));
  const rejected = new Set<number>();
  const script = squad(
    {
      developer: writer,
      reviewer(agent) {
        const number = Number(/^stage review s(\d+)/.exec(assignmentOf(agent))?.[1]);
        return number % rejectEvery === 0 && !rejected.has(number) && rejected.add(number)
          ? reject(agent)
          : approve(agent);
      },
    },
    plan,
  );
  const project = await new Project({ script, onQuestion: () => "Approve", ...options }).open();
  const said = await (await project.session()).say("start");
  if (!said.includes("Job greet: done")) throw new Error(`The job did not finish: ${said}`);
  const events = project
    .read(JOURNAL)
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const requests = project.requests.filter(({ kind }) => kind === "chat");
  await project.close();
  return { requests, events: events.map((event) => ({ ...event, ms: Date.parse(event.at) })) };
}

/** From an assignment's end to the next one's start, less the time of the project's own checks. No human stands between. */
function handovers(events) {
  return events.flatMap((event, index) => {
    const last = events.findLastIndex(({ type }, earlier) => earlier < index && type.startsWith("assignment_"));
    const between = events.slice(last, index);
    if (event.type !== "assignment_started" || events[last]?.type !== "assignment_ended") return [];
    if (between.some(({ type }) => type === "decision_made")) return [];
    return (
      event.ms -
      events[last].ms -
      between.flatMap(({ results = [] }) => results).reduce((sum, { durationMs }) => sum + durationMs, 0)
    );
  });
}

export async function lead() {
  const rows = [];
  for (const stages of [3, 10, 50]) {
    const { requests, events } = await runJob(stages, 3);
    const leads = requests.filter(({ role }) => role === "orchestrator");
    rows.push([
      stages,
      leads.length,
      leads.reduce((sum, { body }) => sum + inputOf(body), 0),
      events.filter(({ type }) => type === "assignment_started").length,
      `${cacheBreaks(requests).length} of ${requests.length}`,
      spread(handovers(events)),
    ]);
  }
  const { requests } = await runJob(3, Number.POSITIVE_INFINITY);
  console.log(`\nThree stages whose developers each write once take ${requests.length} calls, over all roles.`);
  printTable(
    "A whole job, with every third stage rejected once",
    [
      "Stages",
      "Lead calls",
      "Lead input tokens",
      "Assignments",
      "Requests that break the cache",
      "Between assignments, ms",
    ],
    rows,
  );
}

export async function wall() {
  const variants = [
    { name: `Version 0.1.0 (${RELEASE})`, plugin: buildRelease(), seconds: [] as number[] },
    { name: "This version", plugin: undefined, seconds: [] as number[] },
  ];
  for (let round = 0; round < 2; round++) {
    for (const { plugin, seconds } of inOrderOf(round, variants)) {
      const { events } = await runJob(8, 3, { plugin, latencyMs: LATENCY_MS }, uneven);
      const [design, acceptance] = ["design", "acceptance"].map((gate) => events.find(({ kind }) => kind === gate));
      seconds.push((acceptance.ms - design.ms) / 1000);
    }
  }
  printTable(
    `Eight stages of uneven length, every third rejected once, at ${LATENCY_MS} ms per model call`,
    ["", "Seconds", "Times as fast"],
    variants.map(({ name, seconds }) => [name, spread(seconds), median(variants[0].seconds) / median(seconds)]),
  );
}
