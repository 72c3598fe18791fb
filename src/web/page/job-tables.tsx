import type { VNode } from "preact";
import type { JobRecord } from "../../present/job-detail.ts";
import { capitalized, countText } from "./format.ts";
import { Ago, Card, Pill } from "./parts.tsx";

const Head = ({ names }: { names: string[] }): VNode => (
  <thead>
    <tr>
      {names.map((name) => (
        <th key={name}>{name}</th>
      ))}
    </tr>
  </thead>
);

export const Evidence = ({ rows }: { rows: JobRecord["evidence"] }): VNode => (
  <Card
    title="Requirements and evidence"
    aside={`${rows.filter((row) => row.evidence && !row.overruled).length} of ${rows.length} met`}
  >
    <table class="evidence">
      <Head names={["Requirement", "Stage", "Evidence"]} />
      <tbody>
        {rows.map(({ id, text, stages, evidence, overruled }) => (
          <tr key={id}>
            <td>
              <b class="muted">{id}</b> {text}
            </td>
            <td class="muted">{stages.join(", ")}</td>
            <td>
              {overruled ? (
                <Pill state="overruled">unmet, overruled</Pill>
              ) : evidence ? (
                <code class="tinted good">{evidence}</code>
              ) : (
                <span class="muted">none</span>
              )}
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  </Card>
);

export const Cost = ({ rows, total }: { rows: JobRecord["spent"]; total: string }): VNode => (
  <Card title="Cost" aside={total}>
    <table class="cost">
      <Head names={["Role and model", "Calls", "Tokens", "Cost"]} />
      <tbody>
        {rows.map(({ role, model, calls, tokens, cost }) => (
          <tr key={`${role} ${model}`}>
            <td>
              {role} <span class="muted">{model}</span>
            </td>
            <td>{calls}</td>
            <td>{countText(tokens)}</td>
            <td>{cost}</td>
          </tr>
        ))}
      </tbody>
    </table>
  </Card>
);

export const Decisions = ({ rows }: { rows: JobRecord["decisions"] }): VNode => (
  <Card title="Signatures and decisions">
    {rows.map(({ at, about, choice, text, who, hash }) => (
      <div key={hash} class="row decision">
        <span class="name">
          <strong>
            {capitalized(about)}: {choice}
          </strong>
          {text && <span class="said">{text}</span>}
          <span class="muted">
            {who}, <Ago at={at} />
          </span>
        </span>
        <code class="muted" title={hash}>
          {hash.slice(0, 12)}
        </code>
      </div>
    ))}
  </Card>
);
