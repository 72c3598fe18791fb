import type { VNode } from "preact";
import type { CheckView, JobRecord, PieceView, RoundView } from "../../present/job-detail.ts";
import { capitalized, durationText, pathTo } from "./format.ts";
import { useLive } from "./live.ts";
import { Card, Fold, Pill } from "./parts.tsx";

function Output({ job, log }: { job: string; log: string }): VNode {
  const { data, error } = useLive<{ output: string }>(pathTo("jobs", job, "output", log), { once: true });
  return <pre>{data ? data.output || "(no output)" : (error ?? "Loading…")}</pre>;
}

function Check({ job, check }: { job: string; check: CheckView }): VNode {
  const summary = (
    <>
      <code class="heading">{check.command}</code>
      <span class={`tinted ${check.green ? "good" : "bad"}`}>{check.words}</span>
      <span class="number muted">{durationText(check.durationMs)}</span>
    </>
  );
  return (
    <Fold class="check" summary={summary}>
      {() => <Output job={job} log={check.log} />}
    </Fold>
  );
}

const Round = ({ job, round, number }: { job: string; round: RoundView; number: number }): VNode => (
  <li>
    <h3>
      Round {number} <Pill state={round.state} />
    </h3>
    {round.summary && <p class="said">{round.summary}</p>}
    {round.checks.map((check) => (
      <Check key={check.log} job={job} check={check} />
    ))}
    {round.proof.map(({ text, isAlarm }) => (
      <p key={text} class={`finding ${isAlarm ? "bad" : "quiet"}`}>
        {text}
      </p>
    ))}
    {round.reviews.map(({ role, approved, findings }) => (
      <div key={role}>
        <p class="muted">
          {capitalized(role)} {approved ? "approved" : "rejected"}.
        </p>
        {findings.map(({ where, dimension, problem }, index) => (
          <p key={index} class={`finding ${approved ? "quiet" : "bad"}`}>
            <span>
              <code>{where}</code> <span class="muted">{dimension.replace("_", " ")}</span>
            </span>
            {problem}
          </p>
        ))}
      </div>
    ))}
  </li>
);

function Piece({ job, piece: { name, state, trouble, rounds } }: { job: string; piece: PieceView }): VNode {
  const summary = (
    <>
      <strong class="heading">{capitalized(name)}</strong>
      <span class="muted">{rounds.length === 1 ? "1 round" : `${rounds.length} rounds`}</span>
      <Pill state={state} />
    </>
  );
  return (
    <Fold
      class="piece"
      summary={summary}
      open={
        Boolean(trouble) ||
        rounds.some((round) => round.state !== "passed" || round.proof.some(({ isAlarm }) => isAlarm))
      }
    >
      {() => (
        <>
          {trouble && <p class="notice due">{trouble}</p>}
          <ol class="rounds">
            {rounds.map((round, index) => (
              <Round key={index} job={job} round={round} number={index + 1} />
            ))}
          </ol>
        </>
      )}
    </Fold>
  );
}

export const Rounds = ({ job, record: { baseline, pieces } }: { job: string; record: JobRecord }): VNode => (
  <Card title="Rounds">
    {baseline.length > 0 && (
      <Fold class="piece" summary={<strong class="heading">Checks before the job</strong>}>
        {() => (
          <div class="rounds">
            {baseline.map((check) => (
              <Check key={check.log} job={job} check={check} />
            ))}
          </div>
        )}
      </Fold>
    )}
    {pieces.map((piece) => (
      <Piece key={piece.name} job={job} piece={piece} />
    ))}
  </Card>
);
