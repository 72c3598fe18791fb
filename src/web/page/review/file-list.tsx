import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { ReviewFile } from "../../review/review.ts";
import { Tally } from "../diff.tsx";
import type { Comment } from "./comments.tsx";
import { flagsOf } from "./file-card.tsx";
import { currentFile } from "./keys.ts";

interface Props {
  files: ReviewFile[];
  comments: Comment[];
  isSeen(file: ReviewFile): boolean;
  onPick(file: ReviewFile): void;
}

/** It follows the file that is being read. */
export function FileList({ files, comments, isSeen, onPick }: Props): VNode {
  const list = useRef<HTMLOListElement>(null);
  const [current, setCurrent] = useState(-1);
  useEffect(() => {
    const ended = new AbortController();
    for (const type of ["scroll", "focusin"])
      addEventListener(type, () => setCurrent(currentFile()), { signal: ended.signal });
    return () => ended.abort();
  }, []);
  useEffect(() => {
    const [box, item] = [list.current, list.current?.children[current] as HTMLElement | undefined];
    // Not scrollIntoView, which would move the page as well.
    if (box && item)
      box.scrollTop = Math.min(
        item.offsetTop,
        Math.max(box.scrollTop, item.offsetTop + item.offsetHeight - box.clientHeight),
      );
  }, [current]);
  return (
    <ol ref={list} aria-label="Files">
      {files.map((file, index) => {
        const { path } = file;
        const flags = flagsOf(file);
        const cut = path.lastIndexOf("/") + 1;
        const commented = comments.filter((comment) => comment.path === path).length;
        return (
          <li
            key={path}
            class={`${flags[0]?.tone ?? ""}${isSeen(file) ? " seen" : ""}`}
            aria-current={index === current}
          >
            <button
              type="button"
              tabIndex={-1}
              title={[path, ...flags.map(({ label }) => label)].join("\n")}
              onClick={() => onPick(file)}
            >
              <span>
                {path.slice(cut)} <span class="muted">{path.slice(0, Math.max(0, cut - 1))}</span>
              </span>
              {commented > 0 && <b>{commented}</b>}
              {file.added + file.removed > 0 ? <Tally {...file} /> : <span class="muted">{file.status}</span>}
            </button>
          </li>
        );
      })}
    </ol>
  );
}
