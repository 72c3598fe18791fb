// How soon a large change can be reviewed in Chromium.
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Page } from "playwright-core";
import { bash, done, planOf, squad, stage } from "../test/actors.ts";
import { launchChromium, startBoard } from "../test/board.ts";
import { Project } from "../test/harness/project.ts";
import { until } from "../test/harness/until.ts";
import { chromiumPath } from "../test/programs.ts";
import { sourcePath } from "./fixtures.ts";
import { printTable, spread, timed } from "./table.ts";

const RUNS = 5;
/** Every line of each file is changed, so it is in the diff twice. */
const SIZES = [
  { files: 300, lines: 34 },
  { files: 1, lines: 10_000 },
];

const source = (lines: number) =>
  Array.from({ length: lines }, (_, index) => `export const value${index} = rounded(price * ${index}, "old");\n`).join(
    "",
  );

async function atAcceptance({ files, lines }: (typeof SIZES)[number]) {
  const paths = Array.from({ length: files }, (_, index) => sourcePath(index));
  const change = `for (const path of process.argv.slice(1)) fs.writeFileSync(path, String(fs.readFileSync(path)).replaceAll('old', 'new'))`;
  const project = await new Project({
    settings: { limits: { proof_minutes: 0 } },
    onQuestion: ({ header }) => (header.endsWith("acceptance") ? "Not now" : "Approve"),
    prepare(dir, workspace) {
      for (const path of paths) {
        mkdirSync(dirname(join(dir, path)), { recursive: true });
        writeFileSync(join(dir, path), source(lines));
      }
      workspace.git("add", "--all");
      workspace.git("commit", "--quiet", "-m", "Add the sources");
    },
    script: squad(
      { developer: (agent) => bash(agent, `node -e "${change}" pkg*/*/*.ts`).then(() => done(agent)) },
      planOf([stage("a", { files: ["**"], checks: ["true"] })]),
    ),
  }).open();
  await (await project.session()).say("start");
  return project;
}

/** Not playwright's own waits, whose tries grow up to half a second apart. */
const drawn = (page: Page, selector: string) =>
  until(() => page.evaluate(`document.querySelector(${JSON.stringify(selector)}) !== null`), selector);

async function measure(page: Page, address: string) {
  const open = await timed(async () => {
    await page.goto(`${address}#/jobs/greet`, { waitUntil: "commit" });
    await drawn(page, ".review:has(.choices) .file");
  });
  const jump = await timed(async () => {
    await page.evaluate("document.querySelector('aside li:last-child > button').click()");
    await drawn(page, ".file:last-child .line .keyword");
  });
  const comment = await timed(async () => {
    await page.evaluate("document.querySelector('.file:last-child .line > button').click()");
    await drawn(page, ".comment textarea");
  });
  return [open, jump, comment];
}

export async function review() {
  if (!chromiumPath) return console.log("\nThe review is not measured: Chromium is not on the PATH.");
  const browser = await launchChromium();
  const rows: string[][] = [];
  for (const size of SIZES) {
    const project = await atAcceptance(size);
    const runs: number[][] = [];
    // A new server and a new page each time, so that nothing is warm.
    for (let run = 0; run < RUNS; run++) {
      const { address, stop } = await startBoard(project);
      const page = await browser.newPage({ viewport: { width: 1366, height: 650 } });
      runs.push(await measure(page, address));
      await page.close();
      stop();
    }
    await project.close();
    const name = `${size.files} of ${(2 * size.lines).toLocaleString("en-US")} lines`;
    rows.push([name, ...runs[0].map((_, column) => spread(runs.map((times) => times[column])))]);
  }
  await browser.close();
  printTable("A review in Chromium, in ms", ["Files", "Open the page", "Draw the last file", "Open a comment"], rows);
}
