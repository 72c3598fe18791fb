import type { VNode } from "preact";
import type { JobRecord } from "../../present/job-detail.ts";
import type { CheckView, PieceView, RoundView } from "../../present/pieces.ts";
import type { Badge } from "../../present/tones.ts";
import { capitalized, counted, durationText, pathTo } from "./format.ts";
import { useLive } from "./live.ts";
import { Card, Fold, Pill, Words } from "./parts.tsx";

function Output({ job, log }: { job: string; log: string }): VNode {
  const { data, error } = useLive<{ output: string }>(pathTo("jobs", job, "output", log), { once: true });
  return <pre>{data ? data.output || "(no output)" : (error ?? "Loading…")}</pre>;
}

function Check({ job, check }: { job: string; check: CheckView }): VNode {
  const summary = (
    <>
      <code class="heading">{check.command}</code>
      <span class={`tinted ${check.tone}`}>{check.label}</span>
      <span class="number muted">{durationText(check.durationMs)}</span>
    </>
  );
  return (
    <Fold class="check" summary={summary}>
      {() => <Output job={job} log={check.log} />}
    </Fold>
  );
}

const proofLines = (proof: Badge[]): VNode[] =>
  proof.map(({ label, tone }, index) => (
    <p key={index} class={`finding ${tone}`}>
      <span>
        <Words text={label} />
      </span>
    </p>
  ));

export const Proof = ({ proof }: { proof: Badge[] }): VNode | null =>
  proof.length > 0 ? (
    <Card title="Proof" class="proof">
      {proofLines(proof)}
    </Card>
  ) : null;

const Round = ({ job, round, number }: { job: string; round: RoundView; number: number }): VNode => (
  <li>
    <h3>
      Round {number} <Pill {...round} />
    </h3>
    {round.summary && <p class="said">{round.summary}</p>}
    {round.howToTry && <p class="said muted">To try it: {round.howToTry}</p>}
    {round.checks.map((check) => (
      <Check key={check.log} job={job} check={check} />
    ))}
    {proofLines(round.proof)}
    {round.reviews.map(({ role, label, tone, findings }) => (
      <div key={role}>
        <p class="muted">
          {capitalized(role)} {label}.
        </p>
        {findings.map(({ where, dimension, problem }, index) => (
          <p key={index} class={`finding ${tone === "bad" ? tone : "quiet"}`}>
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

function Piece({ job, piece: { name, label, tone, trouble, rounds } }: { job: string; piece: PieceView }): VNode {
  const summary = (
    <>
      <strong class="heading">{capitalized(name)}</strong>
      <span class="muted">{counted(rounds.length, "round")}</span>
      <Pill label={label} tone={tone} />
    </>
  );
  return (
    <Fold class="piece" summary={summary} open={Boolean(trouble) || rounds.some((round) => round.tone !== "good")}>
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
