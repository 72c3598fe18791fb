import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { presented } from "../../src/present/decision.ts";
import { updateBoards } from "../../src/runner/boards.ts";
import { Jobs } from "../../src/store/jobs.ts";
import { jobPath, jobsFolder } from "../../src/store/paths.ts";
import type { Event, Plan } from "../../src/workflow/events.ts";
import { dueDecision } from "../../src/workflow/next.ts";
import { planOf, stage } from "../actors.ts";
import { restore } from "../format1/restore.ts";
import { tempProject } from "./folder.ts";
import { opening, play, stamped } from "./simulation.ts";

const PLAN = { ...planOf([stage("a", { proof: false })], ["make all"]), setup: ["make tools"] };
const SETTINGS = { checks: ["make lint"], setup: ["fetch-deps # first\nbuild-deps"] };
const COMMANDS = ["make all", "make lint", "make tools", "fetch-deps # first\nbuild-deps"];

/** Plays a job up to a gate. `pointedTo` is the text of the file that the gate names when it is cut to fit. */
function atGate(kind: string, first: Event) {
  const project = tempProject();
  const file = project.jobs.create("Greet");
  for (const entry of play([stamped(first)], [], true, [PLAN as Plan]).entries) {
    file.append(entry);
    if (dueDecision(file.job)?.kind === kind) break;
  }
  const cutGate = () => presented(file, () => ({ rows: 2, columns: 80 }))?.question ?? "";
  const pointedTo = () => {
    updateBoards(project.jobs, file);
    return project.read(/CUT TO FIT.*Read: (\S+)/.exec(cutGate())?.[1] ?? "");
  };
  return { file, cutGate, pointedTo };
}

describe("the file that a cut gate points to", () => {
  test("holds every command of a design, and says which stage has no proof", () => {
    const page = atGate("design", opening(SETTINGS)).pointedTo();
    for (const text of [...COMMANDS, "No proof"]) expect(page).toContain(text);
  });

  test("holds the usual install line, and says that the job works in the user's folder", () => {
    const first = { ...opening({ usualSetup: ["npm ci"], inPlace: true }), plan: planOf([stage("a")]) as Plan };
    expect(atGate("requirements", first).pointedTo()).toMatch(/npm ci.*works in your folder/s);
  });

  test("holds every command of a quick job", () => {
    const page = atGate("requirements", { ...opening(SETTINGS), plan: PLAN as Plan }).pointedTo();
    for (const command of COMMANDS) expect(page).toContain(command);
  });

  test("holds the settings that requirements are signed under", () => {
    const page = atGate("requirements", opening({ ...SETTINGS, reviewers: [] })).pointedTo();
    expect(page).toMatch(/nothing will be reviewed.*make lint/s);
  });

  test("holds the warnings of an acceptance", () => {
    const { file, pointedTo } = atGate("acceptance", opening());
    const changes = { fileCount: 1, files: ["a.txt"], unclaimed: [], secrets: ["a.txt:3"], ignored: [".env"] };
    file.append({ type: "changes_measured", piece: "acceptance", changes });
    expect(pointedTo()).toMatch(/Adds a secret.*a\.txt:3.*\n.*git ignores.*\.env/);
  });

  test("comes with the requirements where the job is from another machine", () => {
    const { file, cutGate } = atGate("design", opening());
    file.append({ type: "job_taken_over", session: "t", foreign: { rules: opening().rules, present: [] } });
    expect(cutGate()).toMatch(/Read: \S+design\.md and requirements\.md/);
  });
});

test("a note at the end of a page is kept, also where this machine has no record of the page", () => {
  const { file, pointedTo } = atGate("design", opening(SETTINGS));
  writeFileSync(join(file.folder, "design.md"), pointedTo().replace("<!-- prettier-ignore-end", "A note.\n$&"));
  rmSync(jobPath(file.dirs, file.id, "design"));
  pointedTo();
  expect(readFileSync(join(file.folder, "design.edited-1.md"), "utf8")).toContain("A note.");
});

describe("the pages that version 0.1.0 wrote", () => {
  const DESIGN = ".boards/greet/design.md";

  function stored({ isClone = false, edit = "" }) {
    const { dir, dirs, read, write } = tempProject();
    restore("c-writing", { dir, stateHome: join(process.env.XDG_STATE_HOME ?? "", "opencode-squad") });
    if (isClone) rmSync(jobsFolder(dirs), { recursive: true });
    const old = read(DESIGN);
    write(DESIGN, old.replace("## Stages", `${edit}## Stages`));
    const jobs = new Jobs(dirs);
    const [{ file }] = jobs.list();
    if (isClone) {
      jobs.assign("t", file);
      file.append({ type: "job_taken_over", session: "t", foreign: { rules: opening(SETTINGS).rules, present: [] } });
    }
    updateBoards(jobs, file);
    return { file, old, read, write, update: () => updateBoards(jobs, file) };
  }

  test.for([false, true])("gain their commands and count as no edit (in a fresh clone: %s)", (isClone) => {
    const { file, old, read, write, update } = stored({ isClone });
    expect(read(DESIGN)).toMatch(/Signing lets.*sh check\.sh/s);
    // As a checkout of the committed boards does.
    write(DESIGN, old);
    update();
    expect(file.entries.filter(({ type }) => type === "document_edited")).toEqual([]);
    expect(readdirSync(file.folder).filter((name) => name.includes("edited"))).toEqual([]);
    expect(file.job.design.status).toBe(isClone ? "passed" : "approved");
  });

  test.for([false, true])("keep a real edit (in a fresh clone: %s)", (isClone) => {
    const { read } = stored({ isClone, edit: "Use no classes.\n\n" });
    expect(read(".boards/greet/design.edited-1.md")).toContain("Use no classes.");
  });
});
