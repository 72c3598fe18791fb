import { cpus, totalmem } from "node:os";
import { stopSharedHosts } from "../test/harness/project.ts";
import { cost } from "./cost.ts";
import { growth } from "./growth.ts";
import { interfaces } from "./interfaces.ts";
import { lead, wall } from "./jobs.ts";
import { overhead } from "./overhead.ts";
import { proof } from "./proof/index.ts";
import { stryker } from "./proof/stryker.ts";
import { review } from "./review.ts";
import { workspaces } from "./workspaces.ts";

const PARTS = { overhead, lead, cost, wall, workspaces, growth, interfaces, review, proof, stryker };

const wanted = process.argv.slice(2);
const unknown = wanted.filter((name) => !Object.hasOwn(PARTS, name));
if (unknown.length > 0) {
  console.error(`No such part: ${unknown.join(", ")}. The parts are ${Object.keys(PARTS).join(", ")}.`);
  process.exit(2);
}

console.log("The model is scripted. These figures say nothing about the quality of a real model's work.");
console.log(
  `${cpus().length} cores of ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GiB, ${process.platform}, Node ${process.version}.`,
);
for (const [name, part] of Object.entries(PARTS)) if (wanted.length === 0 || wanted.includes(name)) await part();
await stopSharedHosts();
process.exit(0);
