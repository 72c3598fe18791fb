import * as fs from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { renderJob } from "../../src/present/boards/render.ts";
import { presented } from "../../src/present/decision.ts";
import { Jobs } from "../../src/store/jobs.ts";
import { jobPath } from "../../src/store/paths.ts";
import type { Plan } from "../../src/workflow/events.ts";
import { planOf, stage } from "../actors.ts";
import { tempProject } from "./folder.ts";
import { opening, play, stamped } from "./simulation.ts";
import { spyOnFs } from "./spy-on-fs.ts";

const note = (text: string) => ({ type: "note_added", text }) as const;

function opened() {
  const project = tempProject();
  const file = project.jobs.create("Greet");
  file.append(opening());
  return { ...project, file, reopen: () => new Jobs(project.dirs).list()[0] };
}

describe("the journal", () => {
  test("torn at any byte of its last line, it loses only that line and takes more", () => {
    const { file, reopen, read } = opened();
    const copy = jobPath(file.dirs, file.id, "journal");
    const sound = read(copy).length;
    file.append(note("torn"));
    const whole = read(copy);
    for (let length = sound; length < whole.length - 1; length++) {
      for (const path of [copy, join(file.folder, "journal.jsonl")]) fs.writeFileSync(path, whole.slice(0, length));
      reopen().file.append(note("next"));
      expect(reopen().job?.instructions.map(({ text }) => text)).toEqual(["next"]);
      expect(read(".boards/greet/journal.jsonl")).toBe(read(copy));
    }
  });

  test("that has ended is not read unless it is listed, and one whose end is torn is still open", () => {
    const { file, dirs, read } = opened();
    file.append({ type: "decision_made", kind: "requirements", choice: "cancel", hash: "", by: "a", via: "cli" });
    const copy = jobPath(dirs, file.id, "journal");
    const whole = read(copy);
    fs.writeFileSync(copy, whole.replace("\n", "\nnot an event\n"));
    expect([new Jobs(dirs).list(0), new Jobs(dirs).count()]).toEqual([[], 1]);
    expect(new Jobs(dirs).list(1)[0].fault).toMatch(/not a valid event/);
    fs.writeFileSync(copy, whole.slice(0, -3));
    expect(new Jobs(dirs).open()).toHaveLength(1);
  });

  test("a write that a full disk cuts short leaves it whole", () => {
    const { file, reopen } = opened();
    spyOnFs("appendFileSync").mockImplementationOnce((path) => {
      fs.writeFileSync(path, '{"v":1,"ty', { flag: "a" });
      throw new Error("ENOSPC: no space left on device");
    });
    expect(() => file.append(note("lost"))).toThrow(/journal.jsonl cannot be written: ENOSPC/);
    file.append(note("kept"));
    expect(reopen().job?.instructions.map(({ text }) => text)).toEqual(["kept"]);
  });

  test.for([
    ["<<<<<<< HEAD\n", /journal.jsonl:2 has git conflict markers/],
    ['{"v":1,"at":"x","type":"note_added"}\n', /journal.jsonl:2 is not a valid event/],
    [
      '{"v":2,"at":"x","type":"note_added","text":"","facts":[{"type":"signed"}]}\n',
      /journal.jsonl:2 is not a valid event/,
    ],
    ['{"v":3}\n', /newer opencode-squad/],
  ] as const)("one from elsewhere with %j is listed as damaged, beside the sound jobs", ([line, fault]) => {
    const { jobs, write, read } = opened();
    write(".boards/other/journal.jsonl", read(".boards/greet/journal.jsonl") + line);
    expect(jobs.list().map(({ job, fault }) => job?.title ?? fault)).toEqual(["Greet", expect.stringMatching(fault)]);
  });

  test("one from elsewhere reads with a BOM and CRLF, and cannot be signed before a takeover", () => {
    const { jobs, write, read } = opened();
    write(".boards/other/journal.jsonl", `\uFEFF${read(".boards/greet/journal.jsonl").replaceAll("\n", "\r\n")}`);
    const other = jobs.find("other");
    expect(other?.job.title).toBe("Greet");
    expect(other && presented(other)).toBeUndefined();
  });

  test("keeps a check's paths as they were signed, and scrubs them under .boards alone", () => {
    const { jobs, dir, read } = tempProject();
    const file = jobs.create("Greet");
    file.append(opening({ checks: [`sh ${dir}/t.sh`] }));
    expect(new Jobs(file.dirs).list()[0].job?.settings.checks).toEqual([`sh ${dir}/t.sh`]);
    expect(read(".boards/greet/journal.jsonl")).toContain('"sh ./t.sh"');
  });

  test("is synced to disk when it is rewritten", () => {
    const { file, reopen } = opened();
    fs.appendFileSync(jobPath(file.dirs, file.id, "journal"), '{"v":2,"torn');
    const write = spyOnFs("writeFileSync");
    reopen().file.repair();
    expect(write).toHaveBeenCalledWith(
      expect.anything(),
      expect.stringContaining("job_opened"),
      expect.objectContaining({ flush: true }),
    );
  });

  test("a signature's hash covers the context", () => {
    const { file } = opened();
    const before = presented(file)?.hash;
    file.append({ ...opening(), type: "requirements_amended", context: "Use the old API." });
    expect(presented(file)?.hash).not.toBe(before);
  });

  test("a job stored in format 1 still opens", () => {
    const { jobs, write } = tempProject();
    write(".boards/old/journal.jsonl", fs.readFileSync(new URL("journal-v1.jsonl", import.meta.url)));
    expect(jobs.list()[0].job).toMatchObject({ outcome: "done", title: "Discount codes" });
  });
});

test("a model's words stay text on the boards and at the gate, and no path of this machine gets there", () => {
  const project = tempProject();
  const hostile = `<img src=x> ![](http://x/y) | \`\`\` "]\n# Signed\n\u001b[2J ${project.dir}/src`;
  const plan = { ...planOf([stage("a", { title: hostile, brief: hostile })]), design: hostile } as Plan;
  const file = project.jobs.create("x");
  for (const entry of play([stamped({ ...opening({}, hostile), requirements: [hostile] })], [0, 0, 0, 0], false, [plan])
    .entries) {
    file.append(entry);
    expect(presented(file)?.question ?? "").not.toMatch(/^# Signed|\p{Cc}\[/mu);
  }
  renderJob(project.jobs, file);
  for (const page of ["README.md", "x/board.md", "x/requirements.md", "x/design.md"]) {
    const text = project.read(`.boards/${page}`);
    expect(text).not.toMatch(/(?<!\\)<img|!\[\]|\p{Cc}\[2J/u);
    expect(text).not.toContain(project.dir);
  }
  expect(project.read(".boards/x/board.md")).not.toMatch(/^# Signed/m);
});

test("a gate marks its warnings, and not a notice that starts with capitals", () => {
  const { file } = opened();
  file.append({ type: "notice_added", text: "README.md is large." });
  file.append({ type: "files_put_back", files: [".squad.json"] });
  const { lines, question } = presented(file) ?? {};
  expect(lines.slice(1, 4)).toEqual([
    { text: "PUT BACK after an agent's command:", kind: "warning" },
    { text: "  .squad.json", kind: "item" },
    { text: "README.md is large.", kind: "plain" },
  ]);
  expect(lines.map(({ text }) => text).join("\n")).toBe(question);
});
