import type { VNode } from "preact";
import type { Presented } from "../../present/decision.ts";
import type { JobRecord } from "../../present/job-detail.ts";
import type { JobView } from "../../present/jobs.ts";
import type { JobReview } from "../review/review.ts";
import { Choices, OWN_ANSWER } from "./choices.tsx";
import { capitalized, pathTo } from "./format.ts";
import { type Loaded, useLive } from "./live.ts";
import { Markdown } from "./markdown.tsx";
import { type Outcome, sendAnswer } from "./outcome.tsx";
import { Card, Notice, Pending } from "./parts.tsx";
import { type Comment, isSameLine } from "./review/comments.tsx";
import { Review } from "./review/review.tsx";
import { Proof } from "./rounds.tsx";
import { useStored } from "./stored.ts";

interface Props {
  job: JobView;
  record: JobRecord;
  onOutcome(outcome: Outcome): void;
}

type GateProps = Props & {
  loaded: Loaded<Presented>;
  storeKey: string;
  comments: Comment[];
  onComment(comment: Comment): void;
  onDecided(): void;
};

function Gate({ job, record, onOutcome, onDecided, loaded, ...draft }: GateProps): VNode {
  const decision = loaded.data;
  // These come from separate requests, and a newer decision must not stand beside an older document.
  if (!decision || decision.hash !== record.decisionHash) return <Pending of={loaded} />;
  const send = async (answer: string): Promise<boolean> => {
    const outcome = await sendAnswer(job, decision.hash, answer);
    if (outcome.decided) onDecided();
    onOutcome(outcome);
    return outcome.decided;
  };
  return (
    <Card title={capitalized(job.due ?? "")} class="gate">
      <div class="question">
        {decision.lines.slice(1).map(({ text, kind }, index) => (
          <p key={index} class={kind}>
            {text}
          </p>
        ))}
      </div>
      <Choices decision={decision} onSend={send} {...draft} />
    </Card>
  );
}

function focusChoices(hasComments: boolean): void {
  const choice = document.querySelector<HTMLElement>(
    `.choices ${hasComments ? `[value="${OWN_ANSWER}"]` : ":checked"}`,
  );
  document.querySelector(".gate")?.scrollIntoView();
  choice?.click();
  choice?.focus();
}

function Code(props: GateProps): VNode {
  const { job, record, comments, onComment } = props;
  const loaded = useLive<JobReview | null>(pathTo("jobs", job.id, "review"), { once: true });
  const review = loaded.data;
  const gate = record.decisionHash && <Gate {...props} />;
  if (review === null)
    return (
      <>
        {gate}
        <Notice tone="quiet" text="There is no work to show." />
      </>
    );
  if (!review || review.hash !== record.decisionHash) return <Pending of={loaded} />;
  const deciding = gate && {
    // At the cost limit no text can be sent.
    onComment: props.loaded.data?.takesText === false ? undefined : onComment,
    onFinish: () => focusChoices(comments.length > 0),
  };
  return (
    <Review job={job.id} storeKey={`${job.id} ${record.openedAt}`} {...{ review, comments }} {...deciding}>
      {gate || <Proof proof={record.proof} />}
    </Review>
  );
}

/** Give it the decision's hash as its key, so that a choice never carries over to another decision. */
export function Sign(props: Props): VNode {
  const { job, record } = props;
  const { subject = "requirements" } = record;
  const loaded = useLive<Presented>(record.decisionHash && pathTo("jobs", job.id, "decision"), { once: true });
  // A draft outlasts a decision that changes under it, but is not offered at another gate.
  const storeKey = `${job.id} ${record.openedAt} ${job.due}`;
  const [stored, store] = useStored<Comment[]>(`${storeKey} comments`, []);
  const onComment = (comment: Comment): void => {
    const index = stored.findIndex((one) => isSameLine(one, comment));
    store((index < 0 ? [...stored, comment] : stored.with(index, comment)).filter(({ text }) => text));
  };
  const gate = { ...props, loaded, storeKey, comments: stored, onComment, onDecided: () => store([]) };
  if (subject === "code") return <Code {...gate} />;
  return (
    <div class="signing">
      <Gate {...gate} />
      <Card title={capitalized(subject)}>
        <Markdown text={record.documents[subject] ?? ""} />
      </Card>
    </div>
  );
}
