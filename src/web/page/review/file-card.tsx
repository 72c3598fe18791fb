import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { FileNote, ReviewFile } from "../../review/review.ts";
import { Tally } from "../diff.tsx";
import { Pill } from "../parts.tsx";
import { FileLines, type LinesProps, Placeholder } from "./file-lines.tsx";

interface Props extends LinesProps {
  isOpen: boolean;
  isSeen: boolean;
  onOpen(): void;
  onSeen(): void;
}

/** One for each label, the gravest first. */
export const flagsOf = ({ notes }: ReviewFile): FileNote[] => [
  ...new Map(notes.filter(({ tone }) => tone === "bad" || tone === "due").map((note) => [note.label, note])).values(),
];

/** Its lines are fetched and drawn only once it comes near the screen. */
export function FileCard({ isOpen, isSeen, onOpen, onSeen, ...lines }: Props): VNode {
  const { path, oldPath, status, mode } = lines.file;
  const card = useRef<HTMLElement>(null);
  const [isNear, setNear] = useState(false);
  useEffect(() => {
    const hear = (entries: IntersectionObserverEntry[]): unknown =>
      entries.some((one) => one.isIntersecting) && setNear(true);
    const observer = new IntersectionObserver(hear, { rootMargin: "900px" });
    if (card.current) observer.observe(card.current);
    return () => observer.disconnect();
  }, []);
  const flags = flagsOf(lines.file);
  return (
    <article
      ref={card}
      class={`diff file${flags.some(({ tone }) => tone === "bad") ? " marked" : ""}`}
      aria-label={path}
    >
      <header>
        <button type="button" class="heading" aria-expanded={isOpen} onClick={onOpen}>
          <code>
            {oldPath && <span class="muted">{oldPath} → </span>}
            {path}
          </code>
          <Tally {...lines.file} />
          <span class="muted">{[status !== "changed" && status, mode].filter(Boolean).join(", ")}</span>
          {flags.map((note) => (
            <Pill key={note.label} {...note} />
          ))}
        </button>
        <label>
          <input type="checkbox" checked={isSeen} onChange={onSeen} /> Seen
        </label>
      </header>
      {isOpen && (isNear || lines.target ? <FileLines {...lines} /> : <Placeholder file={lines.file} />)}
    </article>
  );
}
