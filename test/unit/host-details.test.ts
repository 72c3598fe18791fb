import { basename, join } from "node:path";
import { expect, test, vi } from "vitest";
import { dropMessages, giveMessagesToJob, readMessages, storeMessage } from "../../src/agents/user-messages.ts";
import { adoptDesktopState, takeMergeNotes } from "../../src/base/state-home.ts";
import { errorKind } from "../../src/hosts/models.ts";
import { withQuestion } from "../../src/hosts/opencode1/shell.ts";
import { ShellStarts } from "../../src/hosts/opencode2/shell-starts.ts";
import { tempProject } from "./folder.ts";

test("withdrawn messages leave the session and its job, and those of another session stay", () => {
  const { dirs } = tempProject();
  const store = (session: string, atMs: number) =>
    storeMessage(dirs, session, { id: `msg_${atMs}`, atMs, text: "", files: [] });
  const left = (owner) => readMessages(dirs, owner).map(({ atMs }) => atMs);
  for (const atMs of [1, 2, 4]) store("a", atMs);
  store("b", 5);
  for (const session of ["a", "b"]) giveMessagesToJob(dirs, session, "greet");
  store("a", 6);
  dropMessages(dirs, { type: "withdrawn", session: "a", message: "msg_1" });
  expect(left({ job: "greet" })).toEqual([2, 4, 5]);
  dropMessages(dirs, { type: "withdrawn", session: "a", message: "msg_3", andLater: true });
  expect([left({ job: "greet" }), left({ session: "a" })]).toEqual([[2, 5], []]);
});

test("an empty account is no rate limit, though a per-minute quota may be worded like one", () => {
  const quota = "You exceeded your current quota, please check your plan and billing details.";
  const perMinute = `${quota} See https://ai.google.dev/gemini-api/docs/rate-limits.`;
  const kinds = [quota, '{"code":"insufficient_quota"}', perMinute, "Slow down"].map((said) => errorKind(429, said));
  expect(kinds).toEqual(["provider", "provider", "busy", "busy"]);
});

test.for([
  ["/bin/bash", "SQUAD_ASKS='May I run x y z?' true\ngit stash"],
  ["pwsh", "& Out-Null -InputObject 'SQUAD_ASKS: May I run x y z?'\ngit stash"],
  ["PowerShell.EXE", "& Out-Null -InputObject 'SQUAD_ASKS: May I run x y z?'\ngit stash"],
  ["cmd.exe", ">nul echo SQUAD_ASKS: May I run x y z? & git stash"],
])("in %s, the question in front of a command holds nothing that the shell acts on", ([shell, line]) => {
  expect(withQuestion(shell, "May I run '$(x)\u2019 &%y%^ |>`z`\"\n?", "git stash")).toBe(line);
});

test("the desktop app's state is merged into the terminal's, and the rest is named once", ({ onTestFinished }) => {
  const { dir, dirs, write, read } = tempProject();
  const [app, terminal] = [join(dir, "../ai.opencode.desktop"), join(dir, "../terminal")];
  vi.stubEnv("XDG_STATE_HOME", app);
  onTestFinished(() => void vi.unstubAllEnvs());
  const [old, state] = [join(app, "opencode-squad"), terminal].map((home) => join(home, basename(dirs.state)));
  const parts = ["displaced", "output", "conversations", "messages/job", "agents/root", "inbox/root"];
  for (const part of parts)
    for (const [folder, name] of [
      [old, "app"],
      [state, "terminal"],
    ])
      write(join(folder, part, name), name);
  for (const folder of [old, state]) write(join(folder, "history/0.jsonl"), folder);
  const [early, late] = [{ stamp: "100 1 1" }, { stamp: "200 1 1" }];
  write(join(old, "../distrusted.json"), JSON.stringify({ app: early, a: late, b: early }));
  write(join(terminal, "distrusted.json"), JSON.stringify({ terminal: early, a: early, b: late }));

  adoptDesktopState(state);
  for (const part of parts) for (const name of ["app", "terminal"]) expect(read(join(state, part, name))).toBe(name);
  expect(JSON.parse(read(join(terminal, "distrusted.json")))).toEqual({
    app: early,
    terminal: early,
    a: late,
    b: late,
  });
  expect(read(join(`${old}.before-merge`, "history/0.jsonl"))).toBe(old);
  expect([takeMergeNotes(state), takeMergeNotes(state)]).toEqual([
    [expect.stringContaining(`${old}.before-merge`)],
    [],
  ]);
});

test("on opencode 2, an interruption waits for a shell that is starting, and for no other session's", async () => {
  const starts = new ShellStarts();
  const order = [];
  starts.expect("a");
  const waiting = starts.settled("a").then(() => order.push("a"));
  await starts.settled("b");
  await new Promise(setImmediate);
  order.push("created");
  starts.hear("a");
  await waiting;
  expect(order).toEqual(["created", "a"]);
});
