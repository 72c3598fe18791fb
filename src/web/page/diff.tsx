import type { ComponentChildren, VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import { Fold } from "./parts.tsx";

/** A longer diff starts folded, so that a lockfile does not bury the rest. */
const MAX_OPEN_LINES = 400;
/** Drawing tens of thousands at once would freeze the page for seconds. */
const LINES_AT_FIRST = 1000;

interface Line {
  kind: "added" | "removed" | "same" | "note";
  text: string;
  before?: number;
  after?: number;
}

/** Forgiving, since the history cuts a long diff in the middle of a hunk. */
function linesOf(diff: string): Line[] {
  let [before, after, inHunk] = [0, 0, false];
  return diff.split("\n").flatMap((line): Line | [] => {
    const hunk = /^@@ -(\d+)\S* \+(\d+)/.exec(line);
    if (hunk) [before, after, inHunk] = [Number(hunk[1]), Number(hunk[2]), true];
    if (!line || (!inHunk && /^(diff --git|index|---|\+\+\+|new file mode 100644)( |$)/.test(line))) return [];
    const text = line.slice(1);
    if (inHunk && line[0] === "+") return { kind: "added", text, after: after++ };
    if (inHunk && line[0] === "-") return { kind: "removed", text, before: before++ };
    if (inHunk && line[0] === " ") return { kind: "same", text, before: before++, after: after++ };
    return { kind: "note", text: line };
  });
}

const SIGNS = { added: "+", removed: "−", same: "", note: "" };

interface Props {
  text: string;
  heading: ComponentChildren;
  /** Of the whole change, where the text may be cut. */
  counts?: { added?: number; removed?: number };
  marked?: boolean;
  folded?: boolean;
}

export function Diff({ text, heading, counts, marked, folded }: Props): VNode {
  const lines = useMemo(() => linesOf(text), [text]);
  const [drawn, setDrawn] = useState(LINES_AT_FIRST);
  const count = (kind: "added" | "removed"): number =>
    counts?.[kind] ?? lines.filter((line) => line.kind === kind).length;
  const summary = (
    <>
      <span class="heading">{heading}</span>
      {count("added") + count("removed") > 0 && (
        <span class="tally">
          <ins>+{count("added")}</ins> <del>−{count("removed")}</del>
        </span>
      )}
    </>
  );
  return (
    <Fold
      class={marked ? "diff marked" : "diff"}
      summary={summary}
      open={marked || (!folded && lines.length <= MAX_OPEN_LINES)}
    >
      {() => (
        <div class="lines">
          {lines.slice(0, drawn).map(({ kind, text, before, after }, index) => (
            <div key={index} class={kind}>
              <i>{before}</i>
              <i>{after}</i>
              <b>{SIGNS[kind]}</b>
              <span>{text}</span>
            </div>
          ))}
          {lines.length > drawn && (
            <button type="button" onClick={() => setDrawn(drawn * 2)}>
              Show more ({lines.length - drawn} lines left)
            </button>
          )}
        </div>
      )}
    </Fold>
  );
}
