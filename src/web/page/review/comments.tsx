import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

export interface Comment {
  path: string;
  /** The version of the file whose lines `line` counts. */
  blob?: string;
  line: number;
  isRemoved: boolean;
  code: string;
  text: string;
}

export const isSameLine = (a: Comment, b?: Comment): boolean =>
  a.path === b?.path && a.blob === b.blob && a.line === b.line;

export const placeOf = ({ path, line, isRemoved }: Comment): string =>
  `${path}:${line}${isRemoved ? " (a removed line)" : ""}`;

/** The code goes with each comment, since the developer's lines move as they work. */
export const changeRequest = (text: string, comments: Comment[]): string =>
  [text.trim(), ...comments.map((comment) => `${placeOf(comment)}\n> ${comment.code}\n${comment.text.trim()}`)]
    .filter(Boolean)
    .join("\n\n");

interface Props {
  comment: Comment;
  isEditing: boolean;
  onEditing(isEditing: boolean): void;
  /** An empty text deletes it. */
  onText(text: string): void;
}

/** Each keystroke is stored, so there is nothing to save and nothing to lose. */
export function CommentBox({ comment, isEditing, onEditing, onText }: Props): VNode {
  const field = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => field.current?.focus(), [isEditing]);
  const remove = (): void => {
    onText("");
    onEditing(false);
  };
  return (
    <div class="annotation busy comment">
      {isEditing ? (
        <textarea
          ref={field}
          rows={3}
          aria-label={`Comment on ${placeOf(comment)}`}
          placeholder="What should change here?"
          value={comment.text}
          onInput={(event) => onText(event.currentTarget.value)}
          onKeyDown={({ key, ctrlKey, metaKey }) =>
            (key === "Escape" || (key === "Enter" && (ctrlKey || metaKey))) && onEditing(false)
          }
        />
      ) : (
        <p class="said">{comment.text}</p>
      )}
      <footer>
        <span class="muted">Your comment, to go with the change request</span>
        <button type="button" onClick={remove}>
          Delete
        </button>
        <button type="button" class={isEditing ? "primary" : ""} onClick={() => onEditing(!isEditing)}>
          {isEditing ? "Done" : "Edit"}
        </button>
      </footer>
    </div>
  );
}
