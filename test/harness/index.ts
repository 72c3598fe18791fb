// The harness as tests see it. Scripts that run without vitest import project.ts, tmux.ts or workspace.ts.
import { AsyncLocalStorage } from "node:async_hooks";
import { aroundEach, type TestContext } from "vitest";
import { Project, type ProjectOptions } from "./project.ts";
import { Tui, type TuiOptions } from "./tmux.ts";
import type { Workspace } from "./workspace.ts";

export type { Permission, Question } from "./host.ts";
export { type ModelRequest, systemOf, textOf } from "./model.ts";
export type { Project, ProjectOptions } from "./project.ts";
export type { Actor, Agent, Script } from "./script.ts";
export type { Session } from "./session.ts";
export { hasTmux, type Tui } from "./tmux.ts";
export { until } from "./until.ts";
export { hostVersion } from "./workspace.ts";

// vitest's own idea of the current test is wrong among concurrent ones. As a setup file this module runs
// anew for each test file, while modules that import it may not, so the store has to outlive it.
const shared = globalThis as { squadCurrentTest?: AsyncLocalStorage<TestContext> };
shared.squadCurrentTest ??= new AsyncLocalStorage();
const currentTest = shared.squadCurrentTest;
aroundEach((runTest, context) => currentTest.run(context, runTest));

function openForTest<T extends Workspace>(create: () => T): Promise<T> {
  const test = currentTest.getStore();
  if (!test) throw new Error("Open a project inside a test, in a vitest project that has this file in setupFiles.");
  const workspace = create();
  test.onTestFinished(async ({ task }) => {
    // What an actor throws because it is being shut down is no fault of the test.
    const errors = [...workspace.errors];
    await workspace.close();
    if (errors.length && !task.result?.errors?.some(({ message }) => message === (errors[0] as Error).message)) {
      throw errors[0];
    }
  });
  return workspace.open();
}

export const openProject = (options: ProjectOptions = {}) => openForTest(() => new Project(options));

export const openTui = (options: TuiOptions = {}) => openForTest(() => new Tui(options));
