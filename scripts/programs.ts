// Says which tests are skipped for want of a program. With --require, that is a failure.
import { chromiumPath, findPython, hasCargo, hasGitLfs, hasGo, hasMake, hasTmux } from "../test/programs.ts";

const missing = [
  !chromiumPath && "the browser tests: there is no chromium on the PATH, and CHROMIUM names none",
  !hasTmux && "the TUI tests: there is no tmux on the PATH",
  !hasCargo && "the tests of Rust projects: there is no cargo on the PATH",
  !hasGo && "the test of a Go project: there is no go on the PATH",
  !hasMake && "the test of a Makefile project: there is no make on the PATH",
  !hasGitLfs && "the tests of Git LFS: there is no git-lfs on the PATH",
  !findPython() && "the tests of Python projects: there is no python3 with venv, pip and setuptools on the PATH",
].filter(Boolean);
const required = process.argv.includes("--require");

for (const what of missing) console.warn(`${required ? "Cannot run" : "Skipped"} ${what}.`);
if (required && missing.length > 0) process.exitCode = 1;
