import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Presented } from "../../present/decision.ts";
import { counted } from "./format.ts";
import { type Comment, changeRequest, placeOf } from "./review/comments.tsx";
import { useStored } from "./stored.ts";

export const OWN_ANSWER = "Type your own answer";

interface Props {
  decision: Presented;
  /** Under which the browser keeps the typed answer. */
  storeKey: string;
  comments: Comment[];
  onComment(comment: Comment): void;
  /** Resolves with whether that has decided it. */
  onSend(answer: string): Promise<boolean>;
}

/** As in the TUI, the first option is chosen at the start, so that a stray Enter signs nothing. */
export function Choices({
  decision: { kind, options, hash, takesText },
  storeKey,
  comments,
  onComment,
  onSend,
}: Props): VNode {
  const [chosen, choose] = useState(options[0]?.label ?? "");
  const [typed, setTyped] = useStored(`${storeKey} answer`, "");
  const [sending, setSending] = useState(false);
  const isTyping = chosen === OWN_ANSWER;
  const answer = isTyping ? changeRequest(typed, comments) : chosen;
  // A typed label is that choice, and the button must say so.
  const option = options.find(({ label }) => label.toLowerCase() === answer.toLowerCase());
  const typedLabel = kind === "escalation" ? "Send answer" : "Request changes";
  const own = {
    label: OWN_ANSWER,
    description: comments.length > 0 ? `Send ${counted(comments.length, "comment")}` : "Say what should change",
  };
  const send = async (event: Event): Promise<void> => {
    event.preventDefault();
    setSending(true);
    if (await onSend(answer)) setTyped("");
    setSending(false);
  };
  return (
    <form class="choices" onSubmit={send}>
      <div role="radiogroup" aria-label="Your answer">
        {[...options, ...(takesText ? [own] : [])].map(({ label, description }) => (
          <label key={label}>
            <input type="radio" name="choice" value={label} checked={label === chosen} onChange={() => choose(label)} />
            <strong>{label}</strong>
            <span class="muted">{description}</span>
          </label>
        ))}
      </div>
      {isTyping && (
        <textarea
          rows={3}
          required={comments.length === 0}
          aria-label="Your own answer"
          placeholder={comments.length > 0 ? "Anything else?" : undefined}
          value={typed}
          onInput={(event) => setTyped(event.currentTarget.value)}
        />
      )}
      {comments.length > 0 && !isTyping && chosen !== options[0]?.label && (
        <p class="notice due">This answer drops your {counted(comments.length, "comment")}.</p>
      )}
      <footer>
        <span class="muted" title={hash}>
          Bound to <code>{hash.slice(0, 12)}</code>
        </span>
        <button type="submit" class="primary" disabled={sending}>
          {isTyping ? (option?.label ?? typedLabel) : "Send answer"}
        </button>
      </footer>
      {comments.length > 0 && (
        <ul aria-label="Your comments">
          {comments.map((comment) => (
            <li key={`${placeOf(comment)} ${comment.blob}`}>
              <span>
                <code class="muted">{placeOf(comment)}</code> {comment.text}
              </span>
              <button
                type="button"
                aria-label={`Delete the comment on ${placeOf(comment)}`}
                onClick={() => onComment({ ...comment, text: "" })}
              >
                ×
              </button>
            </li>
          ))}
        </ul>
      )}
    </form>
  );
}
