import { expect, test } from "vitest";
import { proofBadges } from "../../src/present/pieces.ts";
import { planOf, stage } from "../actors.ts";
import { boardOf } from "../board.ts";
import { answering, openSquad } from "../host/job.ts";
import { commit, NO_PROOF, running } from "./user.ts";

const JOB = "/api/jobs/greet";
const plan = planOf([stage("a", { files: ["**"], checks: ["true"] })]);

async function sign({ get, call }, answer: string) {
  const { hash } = await get(`${JOB}/decision`);
  expect((await call(`${JOB}/decision`, { body: { hash, answer } })).status).toBe(200);
}

async function diffsOn({ get }) {
  const { all } = await get(`${JOB}/review`);
  const texts = all.files.map(async ({ path, before = "", after = "" }) => {
    const { rows } = await get(`${JOB}/diff?${new URLSearchParams({ path, before, after })}`);
    return rows.map(({ spans }) => spans.map(([text]) => text).join("")).join("\n");
  });
  return (await Promise.all(texts)).join("\n");
}

test("the board hides secrets that only the job's files hold, and a job accepted with a warning is not green", async (context) => {
  const work = [
    `echo '{"password": "Tr0ub4dor3xyz"}' > credentials.json`,
    "echo 'DB_PASSWORD=Ign0red4horse' > .env",
    "echo 'login(Tr0ub4dor3xyz)' > a.txt",
    "echo 'connect(Ign0red4horse)' > b.txt",
    "echo 'region: us' > deploy/prod/eu/secrets.yml",
    `echo 'test.skip("greets", () => {});' > a.test.js`,
  ];
  const { project, session } = await openSquad({
    settings: NO_PROOF,
    onQuestion: answering({ acceptance: ["Not now"] }),
    files: {
      ".gitignore": ".env\n",
      "a.test.js": 'test("greets", () => {});\n',
      "deploy/prod/eu/secrets.yml": "db_password: Old7horse9battery\n",
    },
    plan,
    script: { developer: running({ "stage a": work.join("; ") }) },
  });
  await session.say("start");
  const board = await boardOf(project, context);
  const atGate = await diffsOn(board);
  expect(atGate).toContain("connect([squad: key hidden])");
  expect(atGate).toContain("region: us");
  expect(atGate).not.toMatch(/Tr0ub4dor|Old7horse/);

  await sign(board, "Approve as branch");
  const later = await boardOf(project, context);
  expect(await diffsOn(later)).toContain("login([squad: key hidden])");
  const { label, tone, record } = await later.get(JOB);
  expect([label, tone]).toEqual(["done, warnings", "due"]);
  expect(record.proof).toContainEqual({ label: expect.stringContaining('"greets" is skipped'), tone: "bad" });
  expect(record.pieces[1].rounds).toMatchObject([{ label: "reviewed, with warnings", tone: "due" }]);
});

test("since the user last looked, their own commit is no news, on the board as at the gate", async (context) => {
  const { project, session } = await openSquad({
    settings: NO_PROOF,
    onQuestion: answering({ acceptance: ["Not now", "Not now"] }),
    files: { "a.txt": "old\n" },
    plan,
    script: {
      developer: running({
        "stage a": "echo hello > a.txt",
        "acceptance fix": "echo both > a.txt",
      }),
    },
  });
  await session.say("start");
  commit(project, { "a.txt": "mine\n", "mine.txt": "mine\n" });
  const board = await boardOf(project, context);
  await sign(board, "Approve");
  await session.say("go on");
  expect((await board.get(`${JOB}/decision`)).question).toMatch(/Since you last looked: 1 file .*: a.txt\n/);
  expect((await board.get(`${JOB}/review`)).since.files.map(({ path }) => path)).toEqual(["a.txt"]);
});

test("lines that were not tried do not read as proven", () => {
  expect(proofBadges({ warnings: [], noticed: ["a.js:1"], untried: 3 }).map(({ tone }) => tone)).toEqual([
    "good",
    "quiet",
  ]);
});
