import type { VNode } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { FileDiff, Row } from "../../review/file-diff.ts";
import type { FileNote, ReviewFile } from "../../review/review.ts";
import { Line } from "../diff.tsx";
import { counted, pathTo } from "../format.ts";
import { useLive } from "../live.ts";
import { Pill, Words } from "../parts.tsx";
import { type Comment, CommentBox, isSameLine } from "./comments.tsx";

/** Drawing tens of thousands at once would freeze the page for seconds. */
const ROWS_AT_FIRST = 500;
const ROW_PX = 20;

export interface LinesProps {
  job: string;
  file: ReviewFile;
  /** The line to go to. A new object goes there again. */
  target?: { line?: number };
  comments: Comment[];
  /** Missing where nothing is left to decide. */
  onComment?(comment: Comment): void;
}

export const Annotation = ({ note: { kind, label, tone, text }, line }: { note: FileNote; line?: number }): VNode => (
  <p class={`annotation ${tone}`}>
    <Pill label={label} tone={tone} />
    <span>
      {line && <span class="muted">Line {line}: </span>}
      {kind === "warning" ? <Words text={text} /> : text}
    </span>
  </p>
);

/** Holds about the room that the lines will take. */
export const Placeholder = ({ file: { added, removed }, text }: { file: ReviewFile; text?: string }): VNode => (
  <p class="loading" style={{ height: ROW_PX * Math.min(ROWS_AT_FIRST, added + removed + 7) }}>
    {text}
  </p>
);

export function FileLines({ job, file, target, comments, onComment }: LinesProps): VNode {
  const { path, before = "", after = "" } = file;
  const [opened, setOpened] = useState<string[]>([]);
  const [limit, setLimit] = useState(ROWS_AT_FIRST);
  const [editing, setEditing] = useState<Comment>();
  const box = useRef<HTMLDivElement>(null);
  const own = comments.filter((comment) => comment.path === path);
  const marked = [...file.notes, ...own.filter(({ blob }) => blob === after), target ?? {}].flatMap(
    ({ line }) => line ?? [],
  );
  // Only those known when the file is opened: a new comment stands on a line that is drawn already.
  const around = useMemo(() => [...new Set(marked)].map((line) => `${Math.max(1, line - 2)}-${line + 2}`), [target]);
  const query = new URLSearchParams({ path, before, after, open: [...around, ...opened].join(), limit: `${limit}` });
  const { data, error } = useLive<FileDiff>(`${pathTo("jobs", job, "diff")}?${query}`, { once: true });

  const reached = useRef<unknown>();
  useLayoutEffect(() => {
    if (!data || !target?.line || reached.current === target) return;
    const line = box.current?.querySelector<HTMLElement>(`.line[data-line="${target.line}"]`);
    if (!line) return data.left > 0 ? setLimit(data.rows.length + data.left) : undefined;
    reached.current = target;
    line.scrollIntoView({ block: "center" });
    line.querySelector("button")?.focus();
    line.animate({ backgroundColor: ["#f2a51688", "#f2a51600"] }, 1500);
  }, [data, target]);

  const commentAt = ({ kind, before: oldLine = 0, after: line = oldLine, spans }: Row): Comment => ({
    path,
    blob: kind === "removed" ? before : after,
    line,
    isRemoved: kind === "removed",
    code: spans.map(([text]) => text).join(""),
    text: "",
  });
  const drawn = useMemo(
    () =>
      data?.rows.map((row) => {
        const { kind, after: line = 0, count = 0 } = row;
        if (kind === "gap")
          return (
            <button
              key={line}
              type="button"
              class="gap"
              onClick={() => setOpened((old) => [...old, `${line}-${line + count - 1}`])}
            >
              Show {counted(count, "unchanged line")}
            </button>
          );
        const noticed = file.notes.find((note) => note.kind === "noticed" && note.line === line);
        const label = `Comment on ${kind === "removed" ? `removed line ${row.before}` : `line ${line}`}`;
        return (
          <Line key={`${kind} ${row.before} ${line}`} row={row}>
            {noticed && <em title={noticed.text}>✓</em>}
            {onComment && kind !== "note" && (
              <button type="button" tabIndex={-1} aria-label={label} onClick={() => setEditing(commentAt(row))} />
            )}
          </Line>
        );
      }),
    [data, !onComment],
  );
  if (!data) return <Placeholder file={file} text={error} />;

  const notes = file.notes.filter(({ kind }) => kind !== "noticed");
  const isAt = (row: Row, line?: number): boolean => row.kind !== "gap" && line !== undefined && row.after === line;
  const below = (row: Row): VNode[] => {
    const parts = notes.flatMap((note, index) =>
      isAt(row, note.line) ? <Annotation key={`${row.after} ${index}`} note={note} /> : [],
    );
    if (row.kind === "gap" || (own.length === 0 && !editing)) return parts;
    const here = commentAt(row);
    const isEditing = isSameLine(here, editing);
    const comment = own.find((one) => isSameLine(one, here)) ?? (isEditing ? here : undefined);
    if (!comment) return parts;
    const onEditing = (begins: boolean): void => {
      // The keyboard goes on from the line.
      const side = here.isRemoved ? "removed line" : "line";
      if (!begins) box.current?.querySelector<HTMLElement>(`[aria-label="Comment on ${side} ${here.line}"]`)?.focus();
      setEditing(begins ? comment : undefined);
    };
    const onText = (text: string): unknown => onComment?.({ ...comment, text });
    return [...parts, <CommentBox key={`${here.blob} ${here.line}`} {...{ comment, isEditing, onEditing, onText }} />];
  };
  return (
    <div class="lines" ref={box}>
      {notes.map(
        (note, index) =>
          !data.rows.some((row) => isAt(row, note.line)) && <Annotation key={index} note={note} line={note.line} />,
      )}
      {data.rows.flatMap((row, index) => [drawn?.[index], ...below(row)])}
      {data.left > 0 && (
        <button type="button" class="gap" onClick={() => setLimit(limit * 4)}>
          Show more ({counted(data.left, "line")} left)
        </button>
      )}
    </div>
  );
}
