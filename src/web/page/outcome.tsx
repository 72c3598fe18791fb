import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { JobDetail } from "../../present/job-detail.ts";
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
  /** The decision that was answered, and the one that was due just after. Beside any other it would mislead. */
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

export async function sendAnswer(job: string, hash: string, answer: string): Promise<Outcome> {
  const outcome = await reply(job, hash, answer);
  const after = await request(pathTo("jobs", job)).then(
    (text) => (JSON.parse(text) as JobDetail).record?.decisionHash,
    () => hash,
  );
  return { ...outcome, hashes: [hash, after] };
}

/** It takes the focus, since the form that had it may be gone. */
export function Toast({ outcome, onClose }: { outcome: Outcome; onClose(): void }): VNode {
  const box = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    if (outcome.decided) scrollTo(0, 0);
    if (outcome.decided || document.activeElement === document.body) box.current?.focus({ preventScroll: true });
  }, [outcome]);
  const close = (): void => {
    document.querySelector("main")?.focus({ preventScroll: true });
    onClose();
  };
  return (
    <div ref={box} class="toast" tabIndex={-1}>
      <Notice {...outcome} />
      <button type="button" onClick={close}>
        Close
      </button>
    </div>
  );
}
