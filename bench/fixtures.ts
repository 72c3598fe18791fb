import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { renderJob } from "../src/present/boards/render.ts";
import type { Project } from "../src/runner/project.ts";
import type { Plan } from "../src/workflow/events.ts";
import { planOf, stage } from "../test/actors.ts";
import { opening, play, stamped } from "../test/unit/simulation.ts";

export const sourcePath = (index: number) => `pkg${index % 40}/mod${Math.floor(index / 40) % 50}/file${index}.ts`;

export function addFiles(dir: string, count: number) {
  for (let index = 0; index < count; index++) {
    if (index < 2000) mkdirSync(join(dir, sourcePath(index), ".."), { recursive: true });
    writeFileSync(join(dir, sourcePath(index)), `export const value${index} = ${index};\n`.repeat(20 + (index % 150)));
  }
}

/** The events of a finished job, with some rejections and red checks on the way. */
export function jobEvents(stages: number, title = "Greet") {
  const plan = planOf(Array.from({ length: stages }, (_, index) => stage(`s${index}`))) as Plan;
  const rolls = Array.from({ length: 6 * stages }, (_, index) => (index > 6 && index % 7 === 0 ? 7 : 0));
  return play([stamped(opening({}, title))], rolls, true, [plan]).entries;
}

export function addJobs({ jobs }: Project, count: number) {
  for (let index = 0; index < count; index++) {
    const file = jobs.create(`Feature ${index}`);
    for (const { at: _, facts: __, ...event } of jobEvents(1 + (index % 6), `Feature ${index}`)) file.append(event);
    if (index === count - 1) renderJob(jobs, file);
  }
}

export function addChanges({ changes }: Project, count: number) {
  const diff = `@@ -1,9 +1,9 @@\n${"-const old = 1;\n+const now = 2;\n".repeat(12)}`;
  for (let index = 0; index < count; index++) {
    const [path, at] = [sourcePath(index % 997), new Date().toISOString()];
    changes.ledger.history.append({
      path,
      rev: 1,
      session: "earlier",
      agent: "build",
      tool: "edit",
      note: `Edited ${path}`,
      at,
      diff,
    });
  }
}
