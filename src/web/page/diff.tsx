import type { ComponentChildren, VNode } from "preact";
import type { Row } from "../review/file-diff.ts";

const SIGNS = { added: "+", removed: "−", same: "", gap: "", note: "" };

/** `children` go into the gutter. */
export const Line = ({
  row: { kind, before, after, spans },
  children,
}: {
  row: Row;
  children?: ComponentChildren;
}): VNode => (
  <div class={`line ${kind}`} data-line={after}>
    <i>{before}</i>
    <i>{after}</i>
    <b>{SIGNS[kind]}</b>
    {children}
    <code>
      {spans.map(([text, classes], index) =>
        classes ? (
          <span key={index} class={classes}>
            {text}
          </span>
        ) : (
          text
        ),
      )}
    </code>
  </div>
);

export const Tally = ({ added = 0, removed = 0 }: { added?: number; removed?: number }): VNode => (
  <span class="tally">
    {added > 0 && <ins>+{added}</ins>} {removed > 0 && <del>−{removed}</del>}
  </span>
);

/** Forgiving, since the history cuts a long diff in the middle of a hunk. */
export function rowsOf(diff: string): Row[] {
  let [before, after, inHunk] = [0, 0, false];
  return diff.split("\n").flatMap((line): Row | [] => {
    const hunk = /^@@ -(\d+)\S* \+(\d+)/.exec(line);
    if (hunk) [before, after, inHunk] = [Number(hunk[1]), Number(hunk[2]), true];
    const spans: Row["spans"] = [[line.slice(1)]];
    if (inHunk && line[0] === "+") return { kind: "added", spans, after: after++ };
    if (inHunk && line[0] === "-") return { kind: "removed", spans, before: before++ };
    if (inHunk && line[0] === " ") return { kind: "same", spans, before: before++, after: after++ };
    return line ? { kind: "note", spans: [[line]] } : [];
  });
}
