import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { JobRecord } from "../../present/job-detail.ts";
import type { Tone } from "../../present/tones.ts";
import type { FileDiff, Signing } from "../signing.ts";
import { Diff } from "./diff.tsx";
import { capitalized, pathTo } from "./format.ts";
import { post, useLive } from "./live.ts";
import { Markdown } from "./markdown.tsx";
import { Card, Pending, Pill } from "./parts.tsx";

const OWN_ANSWER = { label: "Type your own answer", description: "Say what should change" };
const MAX_OPEN_FILES = 40;

/** By job. What was typed outlasts a look at another page, and a decision that changes under it. */
const drafts = new Map<string, string>();

export interface Outcome {
  tone: Tone;
  text: string;
  /** Of the decision that it answers, if it would mislead beside another. */
  hash?: string;
}

interface Props {
  job: string;
  title: string;
  /** Of the decision that `title` and `documents` belong to. */
  hash: string;
  documents: JobRecord["documents"];
  onOutcome(outcome: Outcome): void;
}

/** As in the TUI, the first option is chosen at the start, so that a stray Enter signs nothing. */
function Choices({ job, signing, onOutcome }: Pick<Props, "job" | "onOutcome"> & { signing: Signing }): VNode {
  const [chosen, choose] = useState(signing.options[0]?.label);
  const [sending, setSending] = useState(false);
  const typing = chosen === OWN_ANSWER.label;
  const { hash } = signing;
  const send = async (): Promise<void> => {
    const answer = typing ? drafts.get(job) : chosen;
    setSending(true);
    try {
      const { decided } = JSON.parse(await post(pathTo("jobs", job, "decision"), { hash, answer }));
      if (decided) drafts.delete(job);
      onOutcome(
        decided
          ? { tone: "good", text: `Recorded: ${typing ? "your answer" : answer}`, hash }
          : { tone: "quiet", text: "Not decided. The job waits.", hash },
      );
    } catch (error) {
      onOutcome({ tone: "bad", text: (error as Error).message });
    }
    setSending(false);
  };
  return (
    <form
      class="choices"
      onSubmit={(event) => {
        event.preventDefault();
        void send();
      }}
    >
      <div role="radiogroup" aria-label="Your answer">
        {[...signing.options, OWN_ANSWER].map(({ label, description }) => (
          <label key={label}>
            <input type="radio" name="choice" checked={label === chosen} onChange={() => choose(label)} />
            <strong>{label}</strong>
            <span class="muted">{description}</span>
          </label>
        ))}
      </div>
      {typing && (
        <textarea
          rows={3}
          required
          aria-label="Your own answer"
          value={drafts.get(job)}
          onInput={(event) => drafts.set(job, event.currentTarget.value)}
        />
      )}
      <footer>
        <span class="muted" title={hash}>
          Bound to <code>{hash.slice(0, 12)}</code>
        </span>
        <button type="submit" class="primary" disabled={sending}>
          Send answer
        </button>
      </footer>
    </form>
  );
}

const Files = ({ files }: { files: FileDiff[] }): VNode => (
  <section class="stack" aria-label="The diff">
    {files.length === 0 && <p class="notice quiet">No file was changed.</p>}
    {files.map(({ path, text, warning }, index) => (
      <Diff
        key={path}
        text={text}
        marked={warning !== undefined}
        folded={index >= MAX_OPEN_FILES}
        heading={
          <>
            <code>{path || "Not recorded"}</code>
            {warning && <Pill label={warning} tone="due" />}
          </>
        }
      />
    ))}
  </section>
);

/** The gate's text puts its gravest lines in capitals, and indents the rows of a list. */
const lineKind = (line: string): string => (line.startsWith(" ") ? "item" : /^[A-Z]{3,}/.test(line) ? "grave" : "");

/** Give it the decision's hash as its key, so that a choice never carries over to another decision. */
export function Sign({ job, title, hash, documents, onOutcome }: Props): VNode {
  const loaded = useLive<Signing>(pathTo("jobs", job, "decision"), { once: true });
  const signing = loaded.data;
  // The two come from separate requests, and a newer decision must not stand beside an older document.
  if (signing?.hash !== hash) return <Pending of={loaded} />;
  return (
    <div class="signing">
      <Card title={capitalized(title)}>
        <div class="question">
          {signing.question
            .split("\n")
            .slice(1)
            .map((line, index) => (
              <p key={index} class={lineKind(line)}>
                {line}
              </p>
            ))}
        </div>
        <Choices job={job} signing={signing} onOutcome={onOutcome} />
      </Card>
      {/* Second, so that the keyboard reaches the choices without passing every file. */}
      {signing.files && <Files files={signing.files} />}
      {signing.document && (
        <Card title={capitalized(signing.document)}>
          <Markdown text={documents[signing.document] ?? ""} />
        </Card>
      )}
    </div>
  );
}
