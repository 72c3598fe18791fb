// What a whole job costs beside opencode's own `build` agent, on published changes replayed by a scripted model.
import { delimiter, join } from "node:path";
import { structuredPatch } from "diff";
import { approval, assignmentOf, bash, done, follow, planOf, squad, stage, stageOf } from "../test/actors.ts";
import type { Question } from "../test/harness/host.ts";
import { Project, type ProjectOptions } from "../test/harness/project.ts";
import type { Agent } from "../test/harness/script.ts";
import { type Files, HERE, installTools, release } from "./proof/releases.ts";
import { printTable } from "./table.ts";
import { inputOf } from "./tokens.ts";

interface Part {
  id: string;
  code: string;
  /** The first is the one that is run. */
  tests: string[];
  search: string;
}

interface Change {
  name: string;
  versions: [string, string];
  wish: string;
  quick?: boolean;
  parts: Part[];
}

const parse = { id: "parse", code: "lib/parse.js", tests: ["test/parse.js"] };

const CHANGES: Change[] = [
  {
    name: "minimist",
    versions: ["1.2.5", "1.2.6"],
    wish: "An argument such as --_.constructor.constructor.prototype.foo must not change any prototype",
    quick: true,
    parts: [{ id: "all", code: "index.js", tests: ["test/proto.js"], search: "__proto__" }],
  },
  {
    name: "qs",
    versions: ["6.12.3", "6.13.0"],
    wish: "With strictDepth, parse throws a RangeError where the input is deeper than depth",
    quick: true,
    parts: [{ ...parse, id: "all", search: "options.depth" }],
  },
  {
    name: "qs",
    versions: ["6.13.1", "6.14.0"],
    wish: "With throwOnLimitExceeded, parse throws a RangeError past parameterLimit or arrayLimit",
    parts: [{ ...parse, search: "options.arrayLimit" }],
  },
  {
    name: "qs",
    versions: ["6.11.2", "6.12.0"],
    wish: "parse and stringify can keep empty arrays, and dots inside keys",
    parts: [
      { ...parse, tests: ["test/parse.js", "test/empty-keys-cases.js"], search: "options.allowDots" },
      { id: "stringify", code: "lib/stringify.js", tests: ["test/stringify.js"], search: "opts.allowDots" },
    ],
  },
];

function textsOf(name: string, version: string): Files {
  const files = Object.entries(
    release({ name, language: "JavaScript", set: "tuning", versions: [], check: "" }, version),
  );
  return Object.fromEntries(
    files.flatMap(([path, bytes]) =>
      path.startsWith("dist/") ? [] : [[path, Buffer.from(bytes, "latin1").toString()]],
    ),
  );
}

const checkOf = ({ tests }: Part) => `tape ${tests[0]}`;

/** One `edit` for each hunk, with enough around it to be found once. */
function editsOf(filePath: string, before: string, after: string, context = 3): [string, Record<string, string>][] {
  const side = (lines: string[], without: string) =>
    lines.flatMap((line) => (line[0] === without || line[0] === "\\" ? [] : line.slice(1))).join("\n");
  const edits = structuredPatch("", "", before, after, "", "", { context }).hunks.map(({ lines }) => ({
    filePath,
    oldString: side(lines, "+"),
    newString: side(lines, "-"),
  }));
  return edits.every(({ oldString }) => before.split(oldString).length === 2)
    ? edits.map((args) => ["edit", args])
    : editsOf(filePath, before, after, context * 2);
}

const isShown = (agent: Agent, path: string) => agent.prompt.includes(`\n${path}\n\`\`\``);

async function readUnseen(agent: Agent, paths: string[]) {
  const unseen = paths.filter((path) => !isShown(agent, path));
  if (unseen.length > 0) await agent.calls(unseen.map((filePath) => ["read", { filePath }]));
}

/** Seven steps, the test first. With `skipsShown`, a file that the brief holds is not read again. */
async function work(agent: Agent, part: Part, [before, after]: Files[], skipsShown = false) {
  const read = (paths: string[]) =>
    skipsShown ? readUnseen(agent, paths) : agent.calls(paths.map((filePath) => ["read", { filePath }]));
  const edit = (paths: string[]) => agent.calls(paths.flatMap((path) => editsOf(path, before[path], after[path])));
  const test = () => bash(agent, `${checkOf(part)} 2>&1 | tail -n 20`);
  await agent.call("grep", { pattern: part.search, include: "*.js" });
  await read([part.code]);
  await read(part.tests);
  await edit(part.tests);
  await test();
  await edit([part.code]);
  const output = await test();
  if (!/^# ok/m.test(output)) throw new Error(`The replayed tests fail: ${output}`);
}

function scriptFor({ wish, quick, parts }: Change, releases: Files[]) {
  const codes = parts.map(({ code }) => code);
  const context = `The code is in ${codes.join(" and ")}, and its tests in ${parts.map(({ tests }) => tests[0]).join(" and ")}.`;
  const stages = parts.map(({ id, code, tests }, index) =>
    stage(id, {
      brief: wish,
      files: [code, ...tests],
      checks: [checkOf(parts[index])],
      after: parts.slice(0, index).map(({ id }) => id),
    }),
  );
  const request = { title: "Greet", requirements: [wish], context, quick, checks: quick && parts.map(checkOf) };
  return squad({
    async orchestrator(agent) {
      if (!quick) await agent.call("task", { subagent_type: "explorer", description: "Find it", prompt: wish });
      return follow(agent, await agent.call("squad_start", request));
    },
    async explorer(agent) {
      await agent.calls(parts.map(({ search }) => ["grep", { pattern: search, include: "*.js" }]));
      await readUnseen(agent, codes);
      return context;
    },
    async architect(agent) {
      await readUnseen(agent, codes);
      await agent.call("squad_plan", planOf(stages));
    },
    async developer(agent) {
      await work(
        agent,
        parts.find(({ id }) => id === stageOf(agent)),
        releases,
        !quick,
      );
      await done(agent);
    },
    async reviewer(agent) {
      const own = parts.filter(({ id }) => id === stageOf(agent));
      await readUnseen(agent, own.length > 0 ? own.map(({ code }) => code) : codes);
      await agent.call(
        "squad_verdict",
        approval(agent, assignmentOf(agent) === "design review" ? undefined : `${codes[0]}:1`),
      );
    },
  });
}

function approveOrFail({ question, options }: Question) {
  if (!options.includes("Approve")) throw new Error(`The job cannot be approved:\n${question}`);
  return "Approve";
}

async function costOf(options: ProjectOptions, agent: string, wish: string) {
  const project = await new Project({ onQuestion: approveOrFail, ...options }).open();
  const said = await (await project.session({ agent })).say(wish);
  if (agent !== "build" && !said.includes("Job greet: done")) throw new Error(`The job did not finish: ${said}`);
  const requests = project.requests.filter(({ kind }) => kind === "chat");
  await project.close();
  return { calls: requests.length, tokens: requests.reduce((sum, { body }) => sum + inputOf(body), 0) };
}

export async function cost() {
  installTools();
  const env = { NODE_PATH: join(HERE, "node_modules") };
  process.env.PATH += delimiter + join(env.NODE_PATH, ".bin");
  const rows = [];
  for (const change of CHANGES) {
    const { name, versions, wish, quick, parts } = change;
    const releases = versions.map((version) => textsOf(name, version));
    const [files] = releases;
    async function build(agent: Agent) {
      for (const part of parts) await work(agent, part, releases);
    }
    const plain = await costOf({ files, env, plugin: false, script: { build } }, "build", wish);
    const ours = await costOf(
      { files, env, settings: { setup: ["true"] }, script: scriptFor(change, releases) },
      "orchestrator",
      wish,
    );
    const kind = quick ? "quick" : `full, ${parts.length === 1 ? "one stage" : `${parts.length} stages`}`;
    rows.push([
      `${name} ${versions[1]}`,
      kind,
      plain.calls,
      plain.tokens,
      ours.calls,
      ours.tokens,
      (ours.tokens / plain.tokens).toFixed(2),
    ]);
  }
  printTable(
    "A job beside `build`, over all roles",
    ["Change", "Job", "Calls of `build`", "Its input tokens", "Calls of the squad", "Its input tokens", "Ratio"],
    rows,
  );
}
