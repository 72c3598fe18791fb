// Says which tests are skipped for want of a program. With --require, that is a failure.
import { chromiumPath, hasTmux } from "../test/programs.ts";

const missing = [
  !chromiumPath && "the browser tests: there is no chromium on the PATH, and CHROMIUM names none",
  !hasTmux && "the TUI tests: there is no tmux on the PATH",
].filter(Boolean);
const required = process.argv.includes("--require");

for (const what of missing) console.warn(`${required ? "Cannot run" : "Skipped"} ${what}.`);
if (required && missing.length > 0) process.exitCode = 1;
