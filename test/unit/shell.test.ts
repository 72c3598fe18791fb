import fc from "fast-check";
import { expect, test } from "vitest";
import { actionFor, rule } from "../../src/config/roles/rules.ts";
import { Protected } from "../../src/guard/protected.ts";
import { judgeShell } from "../../src/guard/shell.ts";
import { UserRules } from "../../src/guard/user-rules.ts";
import { configFrom, rulesFrom } from "../../src/hosts/opencode1/permissions.ts";
import { tempProject } from "./folder.ts";

function judge(command: string) {
  const { dirs } = tempProject({ "a.txt": "" });
  return judgeShell(command, dirs.dir, {
    dirs,
    rules: new UserRules(dirs, []),
    guarded: new Protected(dirs, process.cwd()),
  });
}

test.for([
  ...[
    "git stash",
    "git stash pop",
    "git -c x=y -C sub reset --hard",
    "git checkout .",
    "git switch -f main",
    "git branch -D x",
    "git add -A",
  ],
  ...[
    "/usr/bin/git push",
    "GIT.EXE push",
    "\\git push",
    "'git' \"push\"",
    "git my-alias",
    "git apply -R x.patch",
    "git tag v1",
    "git rm -f a",
  ],
  ...[
    "a; git clean -fd",
    "a || (cd x && git commit)",
    "if a; then git push; fi",
    "for f in *; do git restore $f; done",
    "a\ngit push",
  ],
  ...[
    "x=$(git stash)",
    'echo "`git stash`"',
    "cat <(git stash)",
    "f() { git push; }; f",
    "G=git; $G push",
    'C="git reset --hard"; $C',
  ],
  ...[
    'bash -lc "git push"',
    "eval git push",
    "sh <<EOF\ngit push\nEOF",
    "echo 'git push' | sh",
    "cat <<EOF\n$(git push)\nEOF",
  ],
  ...[
    "sudo -u me git push",
    "timeout 5 nice -n 1 git push",
    "ls | xargs -n1 git checkout",
    "find . -name x -exec git restore {} ;",
    "env -i A=1 git push",
  ],
  ...[
    "git show HEAD:a.txt > a.txt",
    "git diff | patch -R -p1",
    "git diff -R | git apply",
    "git archive HEAD | tar x",
    "npm version patch",
  ],
  ...["npm publish", "gh pr create -f", "npm exec -- git push", "rm -rf .", "rm -rf *"],
])("%j needs the user's yes", (command) => {
  expect(judge(command)).toHaveProperty("ask");
});

test.for([
  ...[
    "git status",
    "git --no-pager diff HEAD -- .boards",
    "git log | head",
    "git branch --show-current",
    "git stash list",
    "git clean -n",
    "git config user.name",
  ],
  ...[
    "command -v opencode",
    "npm test -- publish.test.ts",
    "git symbolic-ref --short HEAD",
    "git show HEAD:a.txt > old.txt",
  ],
  ...[
    "echo 'git push'",
    "grep -r 'git reset --hard' .",
    "cat > notes.md <<'EOF'\ngit push\nEOF",
    "npm test 2>&1 > /dev/null",
    "npm run build -- --mode publish",
  ],
  ...[
    "cat .boards/README.md",
    "cp .squad.json /tmp/x",
    "rm -rf dist",
    "npx vitest run test/opencode",
    "opencode --version",
    "timeout 5 grep git README.md",
  ],
])("%j just runs", (command) => {
  expect(judge(command)).toBeUndefined();
});

test.for([
  "rm -rf .git",
  "mv .boards old",
  "tee -a .boards/x < a",
  "(cd sub; touch ../.squad.json)",
  "dd of=.ocat.json",
  "D=.boards; echo > $D/x",
  "{ a; } > .squad.json",
])("%j is refused", (command) => {
  expect(judge(command)).toHaveProperty("refuse");
});

test("rules mean the same after being written into opencode 1's config", () => {
  const anyRule = fc
    .tuple(
      fc.constantFrom("*", "read", "bash"),
      fc.constantFrom("allow", "ask", "deny"),
      fc.constantFrom("*", "a*", "ab"),
    )
    .map(([permission, action, pattern]) => rule(permission, action, permission === "*" ? "*" : pattern));
  fc.assert(
    fc.property(
      fc.array(anyRule),
      fc.constantFrom("read", "bash", "edit"),
      fc.constantFrom("a", "ab", "x"),
      (rules, permission, subject) => {
        expect(actionFor(rulesFrom(configFrom(rules)), permission, subject)).toBe(
          actionFor(rules, permission, subject),
        );
      },
    ),
    { seed: 7, numRuns: 2000 },
  );
});

test.for([
  ["git show HEAD:b; npm test > a.txt", false],
  ["git diff; git apply fix.patch", false],
  ["git diff > new.patch", false],
  ["{ git show HEAD:a.txt; } > a.txt", true],
  ["git show HEAD:a.txt | tee a.txt", true],
  ["git show HEAD:a.txt > old; mv old a.txt", true],
  ["git diff > p; patch -R -p1 < p", true],
  ["patch -R -p1 -i <(git diff)", true],
] as const)("%s is taken for a revert: %s", ([command, isRevert]) => {
  expect(judge(command)?.ask).toBe(isRevert ? "overwriting files from git" : undefined);
});
