import { expect, test } from "vitest";
import { answering, runJob } from "../host/job.ts";
import { cli, running } from "./user.ts";

test("diff hides a password that only the job's files hold", async () => {
  const { project } = await runJob({
    settings: { limits: { proof_minutes: 0 } },
    onQuestion: answering({ acceptance: ["Not now"] }),
    script: {
      developer: running({ "stage a": "touch a.txt; mkdir -p x/y/z; echo 'password: tr0ub4dor' > x/y/z/secrets.yml" }),
    },
  });
  expect((await cli(project, "diff")).stdout).toContain("+password: [squad: key hidden]");
});
