// One case of growth.ts, in a process of its own so that its memory can be told. Arguments: case, size, and a step.
import { appendFileSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { renderJob } from "../src/present/boards/render.ts";
import { jobViews } from "../src/present/jobs.ts";
import { patchFor } from "../src/runner/patch.ts";
import { openProject } from "../src/runner/project.ts";
import type { Squad } from "../src/runner/squad.ts";
import { jobPath } from "../src/store/paths.ts";
import { takeBase } from "../src/workspace/base.ts";
import { Repository } from "../src/workspace/repository.ts";
import { addFiles, addJobs, jobEvents, sourcePath } from "./fixtures.ts";
import { median, repeated, timed } from "./table.ts";

const [name, given, step] = process.argv.slice(2);
const size = Number(given);
const dir = join(process.cwd(), "project");
mkdirSync(dir, { recursive: true });
const project = openProject(dir);
const { jobs, changes, dirs } = project;
const append = (index: number) => appendFileSync(join(dir, sourcePath(index)), "// more\n");

async function shell(work: () => void) {
  const finish = await changes.commands.begin({ id: "call", line: "a command" });
  work();
  await finish();
}

async function edit(index: number) {
  const pass = await changes.beginEdit({
    id: "call",
    session: "s",
    agent: "build",
    tool: "edit",
    permission: "edit",
    paths: [join(dir, sourcePath(index))],
  });
  if ("refusal" in pass) throw new Error(pass.refusal);
  append(index);
  await pass.finish(true);
}

const CASES: Record<string, Record<string, () => unknown>> = {
  stages: {
    measure: () =>
      timed(() => {
        const file = jobs.create("Greet");
        for (const { at: _, ...event } of jobEvents(size)) {
          file.append(event);
          if (event.type === "checks_ran" || event.type === "stage_started") renderJob(jobs, file);
        }
      }),
  },
  journal: {
    prepare() {
      const [first, ...rest] = jobEvents(10);
      const assignment = {
        ...first,
        type: "assignment_started",
        piece: "s1",
        task: "review",
        role: "reviewer",
        model: "m",
      };
      const padding = Array.from({ length: (size - rest.length) / 2 }, (_, session) => [
        { ...assignment, session: `${session}` },
        { type: "assignment_ended", at: first.at, session: `${session}`, outcome: "finished" },
      ]);
      const file = jobs.create("Greet");
      file.append(first);
      appendFileSync(
        jobPath(dirs, file.id, "journal"),
        [...padding.flat(), ...rest].map((entry) => `${JSON.stringify({ v: 2, ...entry })}\n`).join(""),
      );
    },
    measure: () => timed(() => renderJob(jobs, jobs.list()[0].file)),
  },
  jobs: { prepare: () => addJobs(project, size), measure: () => timed(() => jobViews(jobs)) },
  files: {
    prepare: () => addFiles(dir, size),
    snapshot: () => timed(() => changes.prepare()),
    shell: async () => median(await repeated(11, (index) => shell(() => append(index)))),
    edit: async () => median(await repeated(101, (index) => edit(100 + index))),
  },
  diff: {
    prepare: () => changes.prepare(),
    measure: () =>
      timed(async () => {
        const repository = new Repository(dirs, "job");
        const { commit: before } = await takeBase(repository);
        await shell(() =>
          writeFileSync(
            join(dir, "big.txt"),
            Array.from({ length: size / 50 }, (_, line) => `${line}`.padEnd(49, ".")).join("\n"),
          ),
        );
        const { commit: after } = await takeBase(repository);
        const brief = patchFor(
          { ...project, squadConfig: { userRules: () => [] } } as unknown as Squad,
          "reviewer",
          (await repository.patch({ before, after })).toString(),
        );
        if (brief.length > 30_000) throw new Error("The brief grew with the diff.");
      }),
  },
};

const before = process.resourceUsage().maxRSS;
const ms = await CASES[name][step]?.();
console.log(JSON.stringify({ ms, mib: (process.resourceUsage().maxRSS - before) / 1024 }));
