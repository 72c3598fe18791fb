// Four runs of the job "Greet" in the real opencode 1, with a scripted model.
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { type Capture, capture } from "./capture.ts";
import { released } from "./released.ts";

const { JOURNAL, approve, assignmentOf, developer, done, inTurn, planOf, planner, reject, reviewerWho, squad } =
  await released("test/actors.ts");
const { stage, stageOf, write } = await released("test/actors.ts");
const { Project } = await released("test/harness/project.ts");
const { tempFolder } = await released("test/harness/sandbox.ts");
const { until } = await released("test/harness/until.ts");

const SHARED = Array.from({ length: 20 }, (_, index) => `line ${index + 1}\n`).join("");
const CHECK = `# With HOLD set, it waits until that file is removed.
if [ -n "$HOLD" ]; then touch "$HOLD"; while [ -e "$HOLD" ]; do sleep 0.1; done; fi
test -f shared.txt
`;
const TRIP_OVER_BOARDS = 'if [ -d .boards ]; then echo "cannot parse .boards"; exit 1; fi\n';

const planWith = (b = {}) =>
  planOf(
    [
      stage("a", { files: ["a.txt", "shared.txt"], checks: ["test -f a.txt", "sh check.sh"] }),
      stage("b", b),
      stage("c", { after: ["a", "b"] }),
    ],
    ["sh check.sh"],
  );

const captures: Record<string, Capture> = {};

/** `play` gives the actors, the human's answers, and the step to capture during each run of check.sh. */
async function run(lastStep: string | undefined, play, check = CHECK) {
  const hold = join(tempFolder("hold"), "held");
  const project = new Project({ host: 1, env: { HOLD: hold }, files: { "shared.txt": SHARED, "check.sh": check } });
  await project.open();
  try {
    const session = await project.session();
    const take = async (step?: string) => {
      if (step) captures[step] ??= await capture(project, session.id);
    };
    const { script, answer, duringChecks = [] } = play(project, take);
    project.script = squad(script, planWith());
    project.onQuestion = ({ header }) => answer(header.replace("Squad: ", ""));
    let ended = false;
    const turn = session.say("start").finally(() => {
      ended = true;
    });
    turn.catch(() => {});
    while ((await until(() => ended || existsSync(hold), "a check or the end", 180_000)) && !ended) {
      await take(duringChecks.shift());
      rmSync(hold);
    }
    await turn;
    await take(lastStep);
  } finally {
    await project.close();
  }
}

async function editShared(agent, line: number) {
  await agent.call("read", { filePath: "shared.txt" });
  await agent.call("edit", { filePath: "shared.txt", oldString: `line ${line}\n`, newString: `line ${line} by a\n` });
}

/** Stage a edits shared.txt twice near the top, and between the two the user edits it near the bottom. */
async function writeA(agent, project, pause = async (_step: string) => {}) {
  await write(agent, "a.txt", "hel\n");
  await editShared(agent, 2);
  await pause("a-b-writing");
  project.write("shared.txt", project.read("shared.txt").replace("line 19\n", "line 19 by the user\n"));
  await editShared(agent, 3);
  await pause("a-b-writing-after-user-edit");
  await developer(agent);
}

const byStage = (actors) => (agent) => (actors[stageOf(agent)] ?? developer)(agent);

async function blocked(agent) {
  await write(agent, "b.txt", "hel\n");
  await agent.call("squad_report", { status: "blocked", summary: "Which language?" });
}

function everyStep(project, take) {
  const taking = (step: string, actor) => async (agent) => {
    await take(step);
    await actor(agent);
  };
  const waitFor = (check: () => unknown) => until(check, String(check), 90_000);
  const hasEnded = (session?: string) => project.read(JOURNAL).includes(`"assignment_ended","session":"${session}"`);
  let bIsHalfway = false;
  let aIsInReview = false;
  let reviewOfB: string | undefined;
  const developers = {
    a: (agent) => writeA(agent, project, (step) => waitFor(() => bIsHalfway).then(() => take(step))),
    async b(agent) {
      if (!bIsHalfway) await write(agent, "b.txt", "hel\n");
      bIsHalfway = true;
      await waitFor(() => captures["a-b-writing-after-user-edit"]);
      await developer(agent);
    },
    async c(agent) {
      await write(agent, "c.txt", "hel\n");
      await taking("c-writing", developer)(agent);
    },
  };
  const reviewers = {
    // A rejected stage waits only while another of its wave is still in review.
    async a(agent) {
      aIsInReview = true;
      await waitFor(() => hasEnded(reviewOfB));
      await taking("b-rejected", approve)(agent);
    },
    b: inTurn(
      async (agent) => {
        reviewOfB = agent.session;
        await waitFor(() => aIsInReview);
        await taking("review-running", reject)(agent);
      },
      async (agent) => void (await reject(agent)),
      async (agent) => void (await reject(agent)),
      approve,
    ),
  };
  return {
    script: {
      architect: taking("design-writing", planner(planWith())),
      developer: byStage(developers),
      reviewer: inTurn(taking("design-review", approve), (agent) => (reviewers[stageOf(agent)] ?? approve)(agent)),
    },
    async answer(kind: string) {
      await take(`${kind}-due`);
      return kind === "escalation" ? "Keep trying" : "Approve";
    },
    duringChecks: ["baseline-running", "checks-running", "acceptance-checks"],
  };
}

const cancelled = (project) => ({
  script: { developer: byStage({ a: (agent) => writeA(agent, project), b: blocked }) },
  answer: (kind: string) => (kind === "escalation" ? "Cancel job" : "Approve"),
});

const boardsAside = (project) => ({
  script: { developer: byStage({ a: (agent) => writeA(agent, project) }) },
  answer: (kind: string) => (kind === "acceptance" ? "Not now" : "Approve"),
  duringChecks: [undefined, "boards-aside"],
});

function eventful(project) {
  const answers = { escalation: ["Revise plan", "Overrule"], acceptance: ["Say hello to the world."] };
  const developers = byStage({
    a: inTurn((agent) => writeA(agent, project), developer),
    b: inTurn(blocked, developer),
  });
  return {
    script: {
      architect: inTurn(planner(planWith()), planner(planWith({ brief: "Write b.txt in English" }))),
      async developer(agent) {
        if (!assignmentOf(agent).includes("acceptance")) return developers(agent);
        await write(agent, "a.txt", "hello, world\n");
        await done(agent, "Added the world.");
      },
      reviewer: reviewerWho((assignment: string) => assignment.endsWith(" c")),
    },
    answer: (kind: string) => answers[kind]?.shift() ?? "Approve",
  };
}

export async function recordJobs(): Promise<Record<string, Capture>> {
  await run("done", everyStep);
  await run("cancelled", cancelled);
  await run(undefined, boardsAside, TRIP_OVER_BOARDS + CHECK);
  await run("done-eventful", eventful);
  return captures;
}
