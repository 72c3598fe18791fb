// Records the fixtures anew: npx tsx test/format1/record.ts <a built checkout of d56c860>
import assert from "node:assert/strict";
import { join } from "node:path";
import { pack, saidIn } from "./record/capture.ts";
import { recordJobs } from "./record/jobs.ts";
import { released } from "./record/released.ts";
import { simulate } from "./record/simulate.ts";
import { save } from "./stored.ts";

save(
  "journals",
  Array.from({ length: 60 }, (_, index) => simulate(index + 1)),
);
save("captures", pack(await recordJobs()));

// Imported only now, since it reads what was just saved.
const { restore, SAID, STEPS } = await import("./restore.ts");
const { createSandbox, tempFolder } = await released("test/harness/sandbox.ts");
for (const step of STEPS) {
  for (const session of [undefined, "another-session"]) {
    const { env } = createSandbox();
    const dir = join(tempFolder("restored"), 'a "café"');
    const { state } = restore(step, { dir, stateHome: join(env.XDG_STATE_HOME, "opencode-squad"), session });
    const status = SAID[step].status.map((job) => ({ ...job, session: session ?? job.session }));
    assert.deepEqual(await saidIn(dir, env, state), { ...SAID[step], status }, step);
  }
  console.log(`${step}: ${SAID[step].status[0].standing}`);
}
