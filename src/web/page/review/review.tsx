import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { CodeLocation } from "../../review/citations.ts";
import type { JobReview, ReviewFile } from "../../review/review.ts";
import { Tally } from "../diff.tsx";
import { counted } from "../format.ts";
import { Evidence } from "../job-tables.tsx";
import { useStored } from "../stored.ts";
import type { Comment } from "./comments.tsx";
import { FileCard, flagsOf } from "./file-card.tsx";
import { Annotation } from "./file-lines.tsx";
import { FileList } from "./file-list.tsx";
import { currentFile, focusLine, KEYS_HELP, showFile, useKeys } from "./keys.ts";

/** A longer diff starts folded, so that a lockfile does not bury the rest. */
const MAX_OPEN_LINES = 400;

interface Props {
  job: string;
  /** Under which the browser keeps what has been seen. */
  storeKey: string;
  review: JobReview;
  comments: Comment[];
  onComment?(comment: Comment): void;
  onFinish?(): void;
  /** The decision, which stands above the files. */
  children: ComponentChildren;
}

/** A file counts as seen until it changes again. */
const versionOf = ({ path, before, after }: ReviewFile): string =>
  `${path} ${before?.slice(0, 12)} ${after?.slice(0, 12)}`;

function startsOpen(file: ReviewFile): boolean {
  const hasNewText = file.status !== "unchanged" && file.status !== "deleted" && file.before !== file.after;
  return flagsOf(file).length > 0 || (hasNewText && file.added + file.removed <= MAX_OPEN_LINES);
}

const changedIn = (files: ReviewFile[]): ReviewFile[] => files.filter(({ status }) => status !== "unchanged");

export function Review({
  job,
  storeKey,
  review: { all, since },
  comments,
  onComment,
  onFinish,
  children,
}: Props): VNode {
  const [isSince, setSince] = useState(since?.asked !== undefined);
  const [seen, setSeen] = useStored<string[]>(`${storeKey} seen`, []);
  const [folds, setFolds] = useState<Record<string, boolean>>({});
  const [filter, setFilter] = useState("");
  const [target, setTarget] = useState<CodeLocation>();
  const lastNote = useRef(-1);
  const search = useRef<HTMLInputElement>(null);
  const shown = (isSince && since) || all;
  const files = shown.files.filter(({ path }) => path.toLowerCase().includes(filter.trim().toLowerCase()));
  const changed = changedIn(shown.files);

  const isSeen = (file: ReviewFile): boolean => seen.includes(versionOf(file));
  const isNews = (file: ReviewFile): boolean => !isSeen(file) && (shown === all || file.status !== "unchanged");
  const isOpen = (file: ReviewFile): boolean => folds[versionOf(file)] ?? (isNews(file) && startsOpen(file));
  const fold = (file: ReviewFile, open: boolean): void => setFolds({ ...folds, [versionOf(file)]: open });
  const toggleSeen = (file: ReviewFile): void => {
    setSeen(isSeen(file) ? seen.filter((one) => one !== versionOf(file)) : [...seen, versionOf(file)]);
    fold(file, isSeen(file));
  };
  const goTo = ({ path, line }: CodeLocation): void => {
    const file = shown.files.find((one) => one.path === path);
    if (file) fold(file, true);
    if (!files.some((one) => one === file)) setFilter("");
    setTarget({ path, line });
  };
  /** Folding a long file from its middle would leave the reader somewhere among the files below. */
  const stayingAt = (file: ReviewFile, change: () => void) => (): void => {
    if (files[currentFile()] === file && isOpen(file)) showFile(files.indexOf(file));
    change();
  };
  useLayoutEffect(() => {
    const index = files.findIndex(({ path }) => path === target?.path);
    // A line that is drawn already has been gone to by now.
    if (!target?.line || currentFile() !== index) showFile(index);
  }, [target]);

  const withCurrent = (action: (file: ReviewFile, index: number) => void) => (): void => {
    const index = Math.max(0, currentFile());
    if (files[index]) action(files[index], index);
  };
  useKeys({
    j: () => showFile(currentFile() + 1),
    k: () => showFile(currentFile() - 1),
    o: withCurrent((file) => stayingAt(file, () => fold(file, !isOpen(file)))()),
    v: withCurrent((file, index) => {
      toggleSeen(file);
      setTarget({ path: (files[index + Number(!isSeen(file))] ?? file).path });
    }),
    c: withCurrent((_, index) => focusLine(index)),
    n() {
      const spots = shown.files.flatMap(({ path, notes }) =>
        notes.flatMap(({ tone, line }) => (tone === "bad" || tone === "due" ? { path, line } : [])),
      );
      const spot = spots[++lastNote.current % spots.length];
      if (spot) goTo(spot);
    },
    "/": () => search.current?.focus(),
    r: () => onFinish?.(),
  });

  const sum = (key: "added" | "removed"): number => changed.reduce((total, file) => total + file[key], 0);
  const seenCount = changed.filter(isSeen).length;
  const pickView = (wanted: boolean): void => {
    setSince(wanted);
    setTarget(undefined);
  };
  return (
    <div class="review">
      <aside class="card" aria-label="The files">
        {since && (
          <div class="switch">
            <button type="button" aria-pressed={isSince} onClick={() => pickView(true)}>
              Since you looked ({changedIn(since.files).length})
            </button>
            <button type="button" aria-pressed={!isSince} onClick={() => pickView(false)}>
              All ({changedIn(all.files).length})
            </button>
          </div>
        )}
        <p>
          <span>
            <strong>{seenCount}</strong> of {counted(changed.length, "file")} seen
          </span>
          <Tally added={sum("added")} removed={sum("removed")} />
          <progress value={seenCount} max={changed.length || 1} />
        </p>
        <input
          ref={search}
          type="search"
          aria-label="Filter the files"
          placeholder="Filter the files"
          value={filter}
          onInput={(event) => setFilter(event.currentTarget.value)}
          onKeyDown={({ key }) => key === "Enter" && setTarget(files[0] && { path: files[0].path })}
        />
        <FileList {...{ files, comments, isSeen }} onPick={goTo} />
        {onFinish && (
          <button type="button" class="primary" onClick={onFinish}>
            Finish review{comments.length > 0 && ` (${counted(comments.length, "comment")})`}
          </button>
        )}
      </aside>
      <div class="stack">
        {children}
        <Evidence rows={shown.requirements} onLink={goTo} />
        {isSince && since && (
          <div class="notice busy">
            {changed.length > 0 ? "Below is only what has changed" : "Nothing has changed"} since you last looked. A
            signature covers all {counted(changedIn(all.files).length, "file")}.
            {since.asked && <blockquote class="said">{since.asked}</blockquote>}
          </div>
        )}
        {shown.notes.map((note, index) => (
          <Annotation key={index} note={note} />
        ))}
        <p class="keys muted">
          {KEYS_HELP.map(([keys, words]) => (
            <span key={keys}>
              <kbd>{keys}</kbd> {words}
            </span>
          ))}
          <span>
            <b class="tinted good">✓</b> tests notice a fault here
          </span>
        </p>
        <section class="stack" aria-label="The diff">
          {all.files.length === 0 && <p class="notice quiet">No file was changed.</p>}
          {files.map((file) => (
            <FileCard
              key={versionOf(file)}
              {...{ job, file, comments, onComment }}
              target={target?.path === file.path && target.line ? target : undefined}
              isOpen={isOpen(file)}
              isSeen={isSeen(file)}
              onOpen={stayingAt(file, () => fold(file, !isOpen(file)))}
              onSeen={stayingAt(file, () => toggleSeen(file))}
            />
          ))}
        </section>
      </div>
    </div>
  );
}
