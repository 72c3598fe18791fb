import { decisionHash } from "../../present/decision.ts";
import { type RequirementView, requirementViews } from "../../present/requirements.ts";
import { isTestFile } from "../../proof/file-kinds.ts";
import { languageOf } from "../../proof/languages.ts";
import type { JobFile } from "../../store/job-file.ts";
import { watchSecretsIn } from "../../store/secrets.ts";
import type { Change } from "../../workflow/events.ts";
import { isStage, type Job, type Piece, workspaceNumberOf } from "../../workflow/job.ts";
import { dueDecision } from "../../workflow/next.ts";
import { importedTrail } from "../../workspace/import-edits.ts";
import { learnSecretFiles } from "../../workspace/job-secrets.ts";
import { JobWork } from "../../workspace/job-work.ts";
import type { Repository } from "../../workspace/repository.ts";
import { Citations, type CodeLocation } from "./citations.ts";
import { type Note, notesOf } from "./notes.ts";

export type FileNote = Omit<Note, "where" | "commit"> & { line?: number };

export interface ReviewFile {
  path: string;
  /** An unchanged one is listed because something is said about it. */
  status: "added" | "deleted" | "changed" | "renamed" | "unchanged";
  oldPath?: string;
  /** Blob ids. */
  before?: string;
  after?: string;
  /** Where it is not an ordinary file, or its mode changes. */
  mode?: string;
  added: number;
  removed: number;
  notes: FileNote[];
}

export interface Review {
  /** Those that need attention first. */
  files: ReviewFile[];
  requirements: (RequirementView & { links: CodeLocation[] })[];
  /** Those that name no file. */
  notes: FileNote[];
}

export interface JobReview {
  /** Of the decision that it belongs to. */
  hash?: string;
  all: Review;
  /** What has changed since the user last decided on this work, and what they typed then. */
  since?: Review & { asked?: string };
}

const MAX_LINKS = 6;
const STATUSES: Record<string, ReviewFile["status"]> = { A: "added", D: "deleted", R: "renamed" };
const MODES: Record<string, string> = {
  100644: "plain file",
  100755: "executable",
  120000: "link",
  160000: "submodule",
};

function modeText(before = "", after = ""): string | undefined {
  const modes = [...new Set([MODES[before], MODES[after]].filter(Boolean))].join(" → ");
  return modes === MODES[100644] ? undefined : modes;
}

async function changedFiles(repository: Repository, change: Change): Promise<ReviewFile[]> {
  const [raw, counts] = await Promise.all([
    repository.git(["diff-tree", "-r", "-M", "-z", "--raw", change.before, change.after]),
    repository.lineCounts(change),
  ]);
  const blob = (id = ""): string | undefined => (/^0+$/.test(id) ? undefined : id);
  return [...raw.matchAll(/:(\d+) (\d+) (\w+) (\w+) (?:R\d+\0([^\0]+)|(\w))\0([^\0]+)\0/g)].map(
    ([, oldMode, mode, oldId, id, oldPath, letter = "R", path = ""], index) => ({
      path,
      status: STATUSES[letter] ?? "changed",
      oldPath,
      before: blob(oldId),
      after: blob(id),
      mode: modeText(oldMode, mode),
      added: counts[index]?.added ?? 0,
      removed: counts[index]?.removed ?? 0,
      notes: [],
    }),
  );
}

function attentionRank({ path, oldPath = path, status, removed, notes }: ReviewFile): number {
  const has = (tone: Note["tone"]): boolean => notes.some((note) => note.tone === tone);
  const altersTest = isTestFile(oldPath) && (removed > 0 || status === "renamed");
  const isChanged = status !== "unchanged";
  const isCode = isChanged && languageOf(path) !== undefined;
  return [has("bad"), has("due"), altersTest, isCode, isChanged && status !== "deleted", isChanged, true].indexOf(true);
}

/** Of the stages that cover nothing else. Any other stage's tests may be about something else. */
const testsWrittenFor = ({ stages }: Job, requirement: string): CodeLocation[] =>
  stages
    .flatMap(({ stage, changes }) => (stage.requirements.join() === requirement && changes?.files) || [])
    .filter(isTestFile)
    .map((path) => ({ path }));

async function reviewOf(
  repository: Repository,
  job: Job,
  piece: Piece,
  change: Change,
  among?: Set<string>,
): Promise<Review> {
  const [differing, blobs] = await Promise.all([changedFiles(repository, change), repository.blobs(change.after)]);
  const changed = differing.filter(({ path }) => among?.has(path) ?? true);
  const files = new Map(changed.map((file) => [file.path, file]));
  const paths = new Map([
    ...changed.map(({ path, oldPath = path }) => [oldPath, path] as const),
    ...[...blobs.keys()].map((path) => [path, path] as const),
  ]);
  const citations = new Citations(repository, change.after, paths);
  const fileAt = (path: string): ReviewFile => {
    const blob = blobs.get(path);
    const file = files.get(path) ?? {
      path,
      status: "unchanged",
      before: blob,
      after: blob,
      added: 0,
      removed: 0,
      notes: [],
    };
    files.set(path, file);
    return file;
  };

  const views = requirementViews(job).filter(({ id }) => !isStage(piece) || piece.stage.requirements.includes(id));
  const loose: FileNote[] = [];
  // A final review may repeat what a stage's has said.
  const add = (notes: FileNote[], note: FileNote): unknown =>
    notes.some(({ label, text, line }) => label === note.label && text === note.text && line === note.line) ||
    notes.push(note);
  for (const { where, commit, ...note } of notesOf(job, piece, views)) {
    const locations = await citations.named(where, commit);
    const isGrave = note.kind === "warning" || note.kind === "finding";
    if (isGrave && locations.length === 0) add(loose, { ...note, text: `${where}: ${note.text}` });
    for (const { path, line, changedLine } of locations) {
      const text = changedLine ? `${note.text} (said of line ${changedLine}, which has changed since)` : note.text;
      if (isGrave || (line && (note.kind === "requirement" || files.has(path))))
        add(fileAt(path).notes, { ...note, text, line });
    }
  }

  const requirements = await Promise.all(
    views.map(async (view) => {
      const { id, evidence = "", commit } = view;
      const cited = [...(await citations.named(evidence, commit)), ...(await citations.tests(evidence))];
      const stageTests = cited.some(({ path }) => isTestFile(path)) ? [] : testsWrittenFor(job, id);
      const links = [...cited, ...stageTests.filter(({ path }) => files.has(path))].slice(0, MAX_LINKS);
      for (const { path } of links) fileAt(path);
      return { ...view, links };
    }),
  );
  await learnSecretFiles(repository, [...files.values()]);
  return {
    files: [...files.values()].sort((a, b) => attentionRank(a) - attentionRank(b) || b.notes.length - a.notes.length),
    requirements,
    notes: loose,
  };
}

/** The code that a due decision is about, or that a finished job was signed with. */
export async function jobReview(file: JobFile): Promise<JobReview | undefined> {
  const [{ job }, hash] = [file, decisionHash(file)];
  const piece = dueDecision(job)?.piece ?? job.acceptance;
  if (!file.known || piece === job.design) return undefined;
  const work = new JobWork(file);
  const { repository } = work;
  const change = job.base ? work.changeOf(piece) : (job.begun ?? importedTrail(repository)?.change);
  if (!change) return undefined;
  watchSecretsIn(file.dirs, work.workspace(workspaceNumberOf(piece)));
  if (job.outcome) {
    const after =
      (job.base && job.decisions.findLast((decision) => decision.piece === piece.id)?.commit) || change.after;
    return { all: await reviewOf(repository, job, piece, { ...change, after }) };
  }
  const all = await reviewOf(repository, job, piece, change);
  const unseen = await work.sinceSeen(piece, change);
  if (!unseen) return { hash, all };
  const since = await reviewOf(repository, job, piece, unseen.change, unseen.paths);
  since.files.sort((a, b) => Number(a.status === "unchanged") - Number(b.status === "unchanged"));
  return { hash, all, since: { ...since, asked: unseen.asked } };
}
