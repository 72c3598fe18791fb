import { generateKeyPairSync } from "node:crypto";
import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { REDACTED } from "../../src/base/project-dirs.ts";
import { mirrorOf } from "../../src/store/journal.ts";
import { hideSecrets, holdsSecret, linesAddingSecrets } from "../../src/store/secrets.ts";
import { tempProject } from "./folder.ts";

// Put together here, so that no scanner takes this file for a leak.
const GITHUB = `ghp_${"a1B2".repeat(9)}`;
const AWS = "A/b1".repeat(10);

test("the values in the project's secret files are hidden, and its plain settings are not", () => {
  const { dirs } = tempProject({
    ".env": [
      "PORT=3000\nNODE_ENV=development\nDB_HOST=localhost\nSORT_KEY=created_at\nTOKEN_URL=https://login.test/token",
      "POSTGRES_PASSWORD=postgres\nJWT_SECRET=from-the-example\nMODEL=large-3-5-20241022\nPG_PASSWORD=project",
      "export DB_PASSWORD=hunter2x # mine\nMAIL_PASS='say \"when\" 9'\nCACHE=redis://:r3dis-pw@cache:6379",
    ].join("\r\n"),
    ".env.example": "JWT_SECRET=from-the-example\n",
    ".npmrc": "//registry.test:4873/:_authToken=npm-value-1\n",
    ".netrc": "machine a.test login me password netrc-value\n",
    "packages/api/config/secrets.yml": "stripe:\n  apiKey: yaml-value-1\n",
    "apps/web/credentials.json": '{"client_id":"plain-client","client_secret":"json-value-1"}',
    "config/master.key": "0123456789abcdef0123\n",
    "src/api_key/notes.txt": "password = source-value\n",
  });
  dirs.keys.add("provider-value");
  const secret = ["hunter2x", 'say "when" 9', 'say \\"when\\" 9', "r3dis-pw", "npm-value-1", "netrc-value"];
  for (const value of [...secret, "yaml-value-1", "json-value-1", "0123456789abcdef0123", "provider-value"])
    expect(hideSecrets(dirs, `a ${value}.`), value).toBe(`a ${REDACTED}.`);
  const harmless =
    "3000 development localhost created_at https://login.test/token postgres JWT_SECRET=from-the-example large-3-5-20241022 project plain-client source-value";
  expect(hideSecrets(dirs, harmless)).toBe(harmless);
});

test("a new value is picked up, an old one still counts, and a file that cannot be read is passed over", async () => {
  const { dirs, dir, write } = tempProject({ ".env": "DB_PASSWORD=first-value" });
  symlinkSync(".env.loop", join(dir, ".env.loop"));
  mkdirSync(join(dir, ".npmrc"));
  expect(holdsSecret(dirs, Buffer.from("second-value"))).toBe(false);
  write(".env", "");
  write("server/.env.local", "DB_PASSWORD=second-value");
  await vi.waitFor(() => expect(hideSecrets(dirs, "first-value second-value")).toBe(`${REDACTED} ${REDACTED}`));
});

test.for([
  [`use <${GITHUB}> // secretlint-disable-line`],
  [`aws_secret_access_key = <${AWS}> and on`],
  ['connect("postgres://app:<s3cr!t>@db/app");'],
  ["echo API_KEY=<abc12345> >> .env"],
  ['PASSWORD="<two words>" run --token=<abc12345>; ls'],
  ['{"command":"echo \\"KEY=<abc12345>\\""}'],
  ['API_KEY=$API_KEY TOKEN="$(cat t)" PASSWORD=your-password-here PORT=123456 KEY_FILE=id2.pem'],
  ["TOKEN=get_token() f(password=password2) SECRET=process.env.S postgres://postgres:postgres@db"],
  ['echo "PASSWORD="; rm -r src; echo ""'],
])("by its form: %s", ([marked]) => {
  const { dirs } = tempProject();
  expect(hideSecrets(dirs, marked.replace(/<(.*?)>/g, "$1"))).toBe(marked.replace(/<.*?>/g, REDACTED));
});

test("a private key in a diff is hidden line by line", () => {
  const { privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  const pem = privateKey.export({ type: "pkcs8", format: "pem" }).toString().trim().split("\n");
  const hidden = hideSecrets(tempProject().dirs, pem.map((line) => `+${line}`).join("\n")).split("\n");
  expect(hidden.map((line) => line.replace(/^\++/, ""))).toEqual([pem[0], REDACTED, REDACTED, REDACTED, pem[4]]);
});

test("hiding leaves no secret, keeps the lines, and changes nothing the second time", () => {
  const { dirs } = tempProject({ ".env": "A_PASSWORD=hunter2x\nB_PASSWORD=hidden\n" });
  const piece = fc.constantFrom("hunter2x", GITHUB, REDACTED, "API_KEY=", "abc12345", "x://u:", "@h", "\n", " ", '"');
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 10 }), (pieces) => {
      const hidden = hideSecrets(dirs, pieces.join(""));
      expect(hidden).not.toContain("hunter2x");
      expect(hidden.split("\n").length).toBe(pieces.join("").split("\n").length);
      expect(hideSecrets(dirs, hidden)).toBe(hidden);
    }),
    { seed: 12, numRuns: 2000 },
  );
});

test("only a secret or a placeholder that the file did not hold counts as added", () => {
  const { dirs } = tempProject({ ".env": "DB_PASSWORD=hunter2x" });
  expect(linesAddingSecrets(dirs, "hunter2x\n", `a\nhunter2x, moved\n${GITHUB}\n${REDACTED}\n`)).toEqual([3, 4]);
});

test("a journal in .boards/ is not taken for forged when the known secrets change, and stays hidden", () => {
  const { dirs } = tempProject({ ".env": "DB_PASSWORD=known-now" });
  const line = (command: string) => `${JSON.stringify({ v: 2, command, status: "failed" })}\n`;
  const mirror = (found: string) => mirrorOf(dirs, [line("run known-then known-now").trim()], found);
  expect(mirror(line(`run ${REDACTED} known-now`))).toEqual({
    truth: line(`run ${REDACTED} ${REDACTED}`),
    differs: false,
  });
  expect(mirror(line(`run ${REDACTED} known-now`).replace("failed", "passed")).differs).toBe(true);
});
