// A replay: every word of the squad is written here in advance. The host, the plugin, the files and the checks are real.
import { assignmentOf, done, follow, stageOf, write } from "../test/actors.ts";
import type { Script } from "../test/harness/script.ts";

export const WISH = "Add discount codes and a receipt to the shop.";

const request = {
  title: "Discount codes",
  requirements: [
    "TEN takes 10% off and FIVER takes $5 off; a total never goes below zero",
    "Amounts print as dollars and cents, such as $4.50",
    "A receipt shows the subtotal and the total after the code",
  ],
};

const stage = (id: string, title: string, requirement: string, after: string[] = []) => ({
  id,
  title,
  brief: `Write src/${id}.js and its tests.`,
  files: [`src/${id}.js`, `test/${id}.test.js`],
  requirements: [requirement],
  after,
  checks: [`node --test test/${id}.test.js`],
});

const plan = {
  design: "Two pure modules, `codes` and `money`, and a `receipt` that joins them. Amounts stay in whole cents.",
  checks: ["npm test"],
  stages: [
    stage("codes", "Add discount codes", "R1"),
    stage("money", "Print amounts as dollars", "R2"),
    stage("receipt", "Add a receipt", "R3", ["codes", "money"]),
  ],
};

const testOf = (name: string, module: string, ...cases: [string, string][]) =>
  `import assert from "node:assert/strict";
import { test } from "node:test";
import { ${name} } from "../src/${module}.js";

test("${name}", () => {
${cases.map(([call, expected]) => `  assert.equal(${name}(${call}), ${expected});`).join("\n")}
});
`;

const codes = (fiver: string) => `export function discounted(cents, code) {
  if (code === "TEN") return Math.round(cents * 0.9);
  if (code === "FIVER") return ${fiver};
  return cents;
}
`;

const DOLLARS = `export function dollars(cents) {
  return "$" + (cents / 100).toFixed(2);
}
`;

const codeCases: [string, string][] = [
  ['1000, "TEN"', "900"],
  ['1000, "FIVER"', "500"],
];

/** The source and the test of each stage, round by round. */
const rounds: Record<string, [string, string][]> = {
  codes: [
    [codes("cents - 500"), testOf("discounted", "codes", ...codeCases)],
    [codes("Math.max(0, cents - 500)"), testOf("discounted", "codes", ...codeCases, ['300, "FIVER"', "0"])],
  ],
  money: [
    // A hollow test: it is green, and proves nothing.
    [DOLLARS, testOf("dollars", "money", ["450", '"$4.50"']).replace(/assert\.equal\((.*), .*\);/, "$1;")],
    [DOLLARS, testOf("dollars", "money", ["450", '"$4.50"'])],
  ],
  receipt: [
    [
      `import { subtotal } from "./cart.js";
import { discounted } from "./codes.js";
import { dollars } from "./money.js";

export function receipt(items, code) {
  const cents = subtotal(items);
  return ["Subtotal " + dollars(cents), "Total " + dollars(discounted(cents, code))].join(", ");
}
`,
      testOf("receipt", "receipt", ['[{ price: 250, quantity: 2 }], "TEN"', '"Subtotal $5.00, Total $4.50"']),
    ],
  ],
};

const EVIDENCE: Record<string, [inDesign: string, inCode: string]> = {
  R1: ["codes", "src/codes.js:3"],
  R2: ["money", "src/money.js:2"],
  R3: ["receipt", "src/receipt.js:7"],
};

export const replay: Script = {
  async orchestrator(agent) {
    const opened = agent.request.messages.filter(({ role }) => role === "assistant").length > 0;
    const result = await follow(agent, await (opened ? agent.call("squad_run") : agent.call("squad_start", request)));
    const ending = /: (done|cancelled)\./.test(result)
      ? "Quit opencode (ctrl+c) to see the board."
      : "Send any message to go on.";
    const amend = result.includes("change request") && (await follow(agent, await agent.call("squad_start", request)));
    return `(Replay by a scripted model, which cannot act on what you type.)\n\n${(amend || result).replace(/\nNext:.*/, "")}\n\n${ending}`;
  },

  architect: (agent) => agent.call("squad_plan", plan),

  async developer(agent) {
    const id = stageOf(agent);
    const [source, test] = rounds[id]?.at(/## Findings to fix|but prove nothing/.test(agent.prompt) ? -1 : 0) ?? [];
    if (source && test) {
      await write(agent, `src/${id}.js`, source);
      await write(agent, `test/${id}.test.js`, test);
    }
    await done(
      agent,
      source
        ? `Wrote src/${id}.js with its tests. Try: node --test test/${id}.test.js`
        : "A replay cannot change anything here.",
    );
  },

  reviewer(agent) {
    if (agent.prompt.includes("return cents - 500")) {
      const problem = "FIVER on a $3 cart gives -$2, but R1 says that a total never goes below zero.";
      return agent.call("squad_verdict", {
        verdict: "reject",
        requirements: [{ id: "R1", met: false, evidence: "src/codes.js:3" }],
        findings: [{ dimension: "first_principles", where: "src/codes.js:3", problem }],
      });
    }
    const kind = assignmentOf(agent) === "design review" ? 0 : 1;
    const requirements = Object.entries(EVIDENCE).map(([id, evidence]) => ({
      id,
      met: true,
      evidence: evidence[kind],
    }));
    return agent.call("squad_verdict", { verdict: "approve", requirements, findings: [] });
  },
};
