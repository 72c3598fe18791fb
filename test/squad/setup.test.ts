import { expect, test } from "vitest";
import { inTurn, planOf, stage } from "../actors.ts";
import { eventsOf, runJob } from "../host/job.ts";
import { asked, NO_PROOF, running } from "./user.ts";

/** The developer asks for a package that cannot be had, and then puts the manifest back. */
const restoringManifest = (install: string) =>
  runJob({
    files: {
      ".gitignore": "node_modules\n",
      "package.json": "{}\n",
      "node_modules/dep": "whole\n",
      "setup.sh": install,
    },
    settings: { ...NO_PROOF, setup: ["sh setup.sh"] },
    plan: planOf([stage("a", { checks: ["grep -q whole node_modules/dep"] })]),
    script: {
      developer: inTurn(
        running({ "stage a": `echo '["more"]' > package.json; echo hello > a.txt` }),
        running({ "stage a": "echo '{}' > package.json" }),
      ),
    },
  });

test.concurrent("where no install can work, a job goes on once its manifest is as it was", async () => {
  const { project, said } = await restoringManifest("echo offline; exit 1\n");
  expect(said).toContain("Job greet: done");
  expect(eventsOf(project, "work_reported")).toHaveLength(2);
  expect(asked(project, "acceptance")[0]).toContain("`sh setup.sh` also fails with the manifests as they were");
});

test.concurrent("what a failed install has damaged is installed again", async () => {
  const install = "echo half > node_modules/dep; grep -q more package.json && exit 1; echo whole > node_modules/dep\n";
  const { project, said } = await restoringManifest(install);
  expect(said).toContain("Job greet: done");
  expect(asked(project, "acceptance")[0]).not.toContain("also fails");
});
