import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { JobDetail } from "../../present/job-detail.ts";
import type { JobView } from "../../present/jobs.ts";
import type { DecisionView } from "../../present/signatures.ts";
import type { Tone } from "../../present/tones.ts";
import { pathTo } from "./format.ts";
import { post, request } from "./live.ts";
import { Notice } from "./parts.tsx";

/** What came of an answer. */
export interface Outcome {
  decided: boolean;
  tone: Tone;
  text: string;
  /** The title of the decision that was answered. */
  due?: string;
  /** Of that decision while the page still shows it, and of the one that was due just after. */
  hashes: (string | undefined)[];
}

async function reply(job: string, hash: string, answer: string): Promise<Omit<Outcome, "hashes">> {
  try {
    const { recorded }: { recorded?: DecisionView } = JSON.parse(
      await post(pathTo("jobs", job, "decision"), { hash, answer }),
    );
    if (!recorded) return { decided: false, tone: "quiet", text: "Not decided. The job waits." };
    return { decided: true, tone: "good", text: `Recorded: ${recorded.label} (${recorded.about})` };
  } catch (error) {
    const { cause, message } = error as Error;
    // The page itself tells of an outage, for as long as it lasts.
    return { decided: false, tone: "bad", text: cause ? message : "Your answer got no reply. Send it again." };
  }
}

export async function sendAnswer({ id: job, due }: JobView, hash: string, answer: string): Promise<Outcome> {
  const outcome = await reply(job, hash, answer);
  const after = await request(pathTo("jobs", job)).then(
    (text) => (JSON.parse(text) as JobDetail).record?.decisionHash,
    () => hash,
  );
  return { ...outcome, due, hashes: [hash, after] };
}

/** What is left of an outcome, now that the job has this decision due. Nothing, where it would mislead. */
export function standingOutcome(outcome: Outcome, due?: string, hash?: string): Outcome | undefined {
  const index = outcome.hashes.indexOf(hash);
  // A confirmation names what it is about, so it can stand beside any gate but the same one.
  if (outcome.decided && hash !== outcome.hashes[0]) return due === outcome.due && hash ? undefined : outcome;
  if (index < 0) return undefined;
  return index > 0 ? { ...outcome, hashes: [hash] } : outcome;
}

/** It takes the focus, since the form that had it may be gone. */
export function Toast({ outcome, onClose }: { outcome: Outcome; onClose(): void }): VNode {
  const box = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    if (outcome.decided) scrollTo(0, 0);
    if (outcome.decided || document.activeElement === document.body) box.current?.focus({ preventScroll: true });
  }, [outcome.text]);
  const close = (): void => {
    document.querySelector("main")?.focus({ preventScroll: true });
    onClose();
  };
  return (
    <div ref={box} class={outcome.decided ? "toast inline" : "toast"} tabIndex={-1}>
      <Notice {...outcome} />
      <button type="button" onClick={close}>
        Close
      </button>
    </div>
  );
}
