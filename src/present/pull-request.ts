import { join } from "node:path";
import { listFolder, readText, statOf } from "../base/files.ts";
import { bullets, clip, fenced, listOf, oneLine, paragraphs, plain } from "../base/text.ts";
import { isGreen, passedChecks } from "../workflow/checks.ts";
import type { Job } from "../workflow/job.ts";
import { NO_DESIGN } from "../workflow/plan.ts";
import { isAlarm, standingProof } from "../workflow/proof.ts";
import { code, outsideCode, safeMarkdown } from "./boards/markdown.ts";
import { CHECK_WORDS, testsText } from "./labels.ts";
import { shownBy, warningText } from "./proof-text.ts";
import { howToTry, overruledProblems, remarksOn, summariesOf } from "./reports.ts";
import { requirementViews } from "./requirements.ts";

/** GitHub refuses more than 65,536. */
const MAX_BODY_CHARS = 60_000;

interface Section {
  title: string;
  body: string;
  /** The headings of a template under which it belongs. */
  fits?: RegExp;
}

/** An `@name` from a model would notify whoever has that name. */
const safeText = (text: string, maxChars = 600): string =>
  outsideCode(safeMarkdown(`- ${oneLine(text, maxChars)}`), (prose) =>
    prose.replace(/(?<!\w)@(?=\w)/g, "@\u200b"),
  ).slice(2);

const listed = (rows: string[]): string => bullets(rows.slice(0, 30).map((row) => safeText(row)));

/** The design's first paragraph, else the developer's report as long as no rework has outdated it. */
function purposeOf({ plan, stages, acceptance, title }: Job): string {
  const reports = [...stages, acceptance].flatMap(summariesOf);
  const [approach] =
    plan?.design
      .replace(/^#.*$/gm, "")
      .trim()
      .split(/\n\s*\n/) ?? [];
  return safeText(approach === NO_DESIGN ? (reports.length === 1 && reports[0]) || title : approach || title, 1500);
}

function sectionsOf(job: Job): Section[] {
  const { acceptance } = job;
  const proof = standingProof(job, acceptance);
  const unnoticed = proof.warnings.filter((warning) => !isAlarm(warning)).map(({ where }) => code(where));
  const checks = (acceptance.rounds.at(-1)?.checks ?? []).filter(
    (one) => !isGreen(one) || passedChecks(job, acceptance).includes(one),
  );
  const requirements = requirementViews(job).map(
    ({ id, text, state, label, evidence = "" }) =>
      `**${id}** ${safeText(text)}\n  - ${state === "met" ? `Evidence: ${safeText(evidence, 300)}` : `**${label.toUpperCase()}**`}`,
  );
  const results = checks.map(
    (result) =>
      `${code(result.command)} ${CHECK_WORDS[result.status]}${result.tests ? `: ${safeText(testsText(result))}` : ""}`,
  );
  return [
    {
      title: "Purpose",
      body: paragraphs(
        job.outcome !== "done" && acceptance.status !== "approved" && "**This work has not been accepted.**",
        purposeOf(job),
      ),
      fits: /descri|summary|purpose|overview|motivation|context|\bwhy\b|\bwhat\b/i,
    },
    { title: "Requirements", body: bullets(requirements), fits: /requirement|acceptance|^\W*(proposed )?changes/i },
    {
      title: "Warnings",
      body: listed(proof.warnings.filter(isAlarm).map(warningText)),
      fits: /risk|caveat|limitation|known/i,
    },
    { title: "The reviewer's remarks", body: listed(remarksOn(job, acceptance)) },
    { title: "Overruled", body: listed(overruledProblems(job)) },
    {
      title: "Proof",
      body: paragraphs(
        shownBy(proof).length > 0 &&
          "The tests also ran without the change, and with small faults put into it on purpose.",
        bullets([
          ...(results.length > 0 ? results : ["No checks were run on the whole."]),
          ...shownBy(proof).map((line) => safeText(line.replace(/^./, (first) => first.toUpperCase()))),
          ...(unnoticed.length > 0 ? [`No test notices a fault in ${listOf(unnoticed, 20)}`] : []),
        ]),
      ),
      fits: /\btest|verif|\bQA\b/i,
    },
    {
      title: "How to try it",
      body: paragraphs(
        ...howToTry(job, acceptance).map((text) => (text.includes("\n") ? fenced(plain(text)) : listed([text]))),
      ),
      fits: /\btry|usage|how to|steps|demo/i,
    },
  ].filter(({ body }) => body);
}

/** The template that GitHub would fill in. */
export function templateIn(root: string): string | undefined {
  const found = [".github", "", "docs"].flatMap((folder) =>
    listFolder(join(root, folder)).flatMap((name) =>
      /^pull_request_template(\.(md|txt))?$/i.test(name) ? join(root, folder, name) : [],
    ),
  );
  const file = found.find((path) => statOf(path)?.isFile());
  return file && readText(file)?.replaceAll("\r\n", "\n");
}

/** Each section goes under the template's first heading that asks for it, else at the end. No box is ticked. */
export function pullRequestBody(job: Job, template = ""): string {
  const left = new Set(sectionsOf(job));
  const blocks = template.match(/(?:<!--.*?-->|```.*?```|(?!\n#{1,6} ).)+\n?/gs) ?? [];
  const filled = blocks.map((block) => {
    const heading = /^#{1,6} (.*)/.exec(block)?.[1] ?? "";
    const isChecklist = /checklist|\btypes? of|\bkind of/i.test(heading);
    const own = [...left].filter((section) => !isChecklist && section.fits?.test(heading) && left.delete(section));
    return paragraphs(block.trim(), ...own.map(({ body }) => body));
  });
  return clip(paragraphs(...filled, ...[...left].map(({ title, body }) => `## ${title}\n\n${body}`)), MAX_BODY_CHARS);
}
