import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync } from "node:fs";
import { createInterface } from "node:readline/promises";
import { parseArgs } from "node:util";
import { listSidebar, startBoard } from "../test/board.ts";
import { Project } from "../test/harness/project.ts";
import { Workspace, type WorkspaceOptions } from "../test/harness/workspace.ts";
import { replay, WISH } from "./replay.ts";

const BOARD = ".boards/discount-codes/board.md";

const { host } = parseArgs({ options: { host: { type: "string", default: "1" } } }).values;
if (host !== "1" && host !== "2") {
  console.error("--host takes 1 or 2.");
  process.exit(2);
}

const options: WorkspaceOptions = {
  host: host === "1" ? 1 : 2,
  script: replay,
  config: { provider: { scripted: { name: "Replay" } }, default_agent: "orchestrator" },
  prepare(dir, workspace) {
    cpSync(new URL("shop", import.meta.url), dir, { recursive: true });
    workspace.git("add", "--all");
    workspace.git("commit", "--quiet", "-m", "Add the shop");
    listSidebar(workspace);
  },
};

async function showBoard(workspace: Workspace): Promise<void> {
  const { address } = await startBoard(workspace);
  console.log(`While the demo runs, its web board is at\n\n  ${address}\n`);
}

function showFolder(workspace: Workspace, when: string): void {
  console.log(`Your folder ${when} (git status):\n${workspace.git("status", "--short")}\n`);
}

async function inTerminal(): Promise<Workspace> {
  // Slow enough to watch.
  const workspace = await new Workspace({ ...options, latencyMs: 500 }).open();
  await showBoard(workspace);
  // The TUI takes the whole screen, and the address with it.
  const terminal = createInterface(process.stdin, process.stdout).on("SIGINT", () => process.exit(130));
  console.log("Pick `Approve` at the first two gates, and `Approve as branch` at the last. Then leave with Ctrl+C.");
  await terminal.question(
    "Open the board, then press Enter to start opencode. The sidebar needs more than 120 columns. ",
  );
  terminal.close();
  const { binary, args, cwd, env } = workspace.command(["--prompt", WISH]);
  await once(
    spawn(binary, args, {
      cwd,
      env: { ...env, TERM: process.env.TERM, COLORTERM: process.env.COLORTERM },
      stdio: "inherit",
    }),
    "exit",
  );
  return workspace;
}

async function unattended(): Promise<Workspace> {
  console.log("There is no terminal, so the demo signs for you.\n");
  const project = await new Project({ ...options, ownHost: true }).open();
  await showBoard(project);
  project.onQuestion = ({ header, question, options }) => {
    if (header.endsWith("design")) project.write("notes.md", "Saved by the user while the job runs.\n");
    if (header.endsWith("acceptance")) showFolder(project, "before you accept");
    const answer = ["Approve as branch", "Approve"].find((label) => options.includes(label)) ?? "Not now";
    console.log(`${question}\n> ${answer} (answered by the demo)\n`);
    return answer;
  };
  await (await project.session()).say(WISH);
  showFolder(project, "now");
  return project;
}

console.log(
  "A replay: the model is scripted, and its prices are made up. opencode, the plugin, the files and the checks are real.",
);
console.log("It runs in a temporary folder with a home of its own, so your config is left alone.\n");
const attended = process.stdin.isTTY && process.stdout.isTTY;
const workspace = await (attended ? inTerminal() : unattended());
const board = workspace.exists(BOARD) ? workspace.read(BOARD) : "No job was opened.";
console.log(`${BOARD}\n\n${board.replace(/^<!--.*\n/gm, "").trim()}`);
console.log(`\nYour branches (git log):\n${workspace.git("log", "--all", "--graph", "--format=%s%d")}`);
const caught = /unproven: .*/.exec(board)?.[0];
if (caught) console.log(`\nA developer's first test was hollow. Proof sent it back before any review:\n  ${caught}`);
const isWhole = board.includes("Status: done") && caught && workspace.git("branch", "--list", "squad/*");
await workspace.close();
process.exit(workspace.errors.length === 0 && (attended || isWhole) ? 0 : 1);
