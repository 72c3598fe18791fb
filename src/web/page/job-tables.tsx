import type { VNode } from "preact";
import type { JobRecord } from "../../present/job-detail.ts";
import type { RequirementView } from "../../present/requirements.ts";
import type { CodeLocation } from "../review/citations.ts";
import type { Review } from "../review/review.ts";
import { capitalized, countText } from "./format.ts";
import { Ago, Card, Money, Pill } from "./parts.tsx";

const Head = ({ names }: { names: string[] }): VNode => (
  <thead>
    <tr>
      {names.map((name) => (
        <th key={name}>{name}</th>
      ))}
    </tr>
  </thead>
);

interface EvidenceProps {
  rows: (RequirementView & Partial<Review["requirements"][number]>)[];
  onLink?(spot: CodeLocation): void;
}

export const Evidence = ({ rows, onLink }: EvidenceProps): VNode => (
  <Card
    title="Requirements and evidence"
    aside={`${rows.filter(({ state }) => state === "met").length} of ${rows.length} met`}
  >
    {rows.map(({ id, text, stages, evidence, by, label, tone, links = [] }) => (
      <div key={id} class="row decision">
        <span class="name">
          <span>
            <b class="muted">{id}</b> {text}
          </span>
          <span class="muted">
            {by
              ? `${capitalized(by)}${evidence ? `: ${evidence}` : ""}`
              : stages.length > 0 && `Stage ${stages.join(", ")}`}
          </span>
          {links.length > 0 && (
            <span class="links">
              {links.map((link) => (
                <button key={`${link.path}:${link.line}`} type="button" onClick={() => onLink?.(link)}>
                  {link.path}
                  {link.line && `:${link.line}`}
                </button>
              ))}
            </span>
          )}
        </span>
        <Pill label={label} tone={tone} />
      </div>
    ))}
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
            <td>
              <Money text={cost} />
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  </Card>
);

export const Decisions = ({ rows }: { rows: JobRecord["decisions"] }): VNode => (
  <Card title="Signatures and decisions">
    {rows.map(({ at, about, label, tone, text, who, hash }) => (
      <div key={hash} class="row decision">
        <span class="name">
          <strong>
            {capitalized(about)}: <span class={`tinted ${tone}`}>{label}</span>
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
