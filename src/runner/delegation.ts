/** A child that the host starts for a `task` call has the limits and the fallback models of any other. */
import type { Session } from "../agents/sessions.ts";
import { paragraphs } from "../base/text.ts";
import { smallChangeReport } from "./small-change.ts";
import type { Squad } from "./squad.ts";

/** Call it as the child's first message comes in. */
export function superviseDelegation(
  { squadConfig, children, roster, host }: Squad,
  child: Session,
  caller: Session,
): void {
  const { agent: role = "", model } = child;
  const fallbacks = squadConfig.models(role, model).filter((other) => other?.id !== model?.id);
  const work = { role, models: [model, ...fallbacks], owed: () => undefined, duty: {}, signal: caller.turnEnded };
  child.delegated = children.run(child, { ...work, limits: squadConfig.settings.limits }).then((ending) => {
    roster.update(child, { state: ending.outcome });
    return ending;
  });
  child.delegated.catch((error) => host.log(error.message));
}

/** What the caller is told. The host knows only how the child's first turn ended. */
export async function delegationResult(
  squad: Squad,
  caller: Session,
  role: string,
  { succeeded, output, child }: { succeeded: boolean; output: string; child?: string },
): Promise<string> {
  const ending = child ? await (await squad.sessions.get(child)).delegated : undefined;
  let told = output;
  if (ending?.stall) {
    told = `The ${role} was stopped: ${ending.stall.detail}. Tell the user, and ask how to go on.`;
    // Another would run into the same limit.
    if (ending.stall.reason === "limit") caller.root.turn.halted = told;
    squad.host.toast(`The ${role} was stopped: ${ending.stall.detail}`, "warning");
  } else if (ending?.prompted && ending.outcome === "finished")
    told = paragraphs(`[squad] The ${role} (${child}) was set going again, and has finished. Its answer:`, ending.text);
  // One that was stopped may have changed files too.
  const hasWorked = ending?.stall || (ending?.prompted ? ending.outcome === "finished" : succeeded);
  if (squad.squadConfig.role(role)?.base !== "developer" || !hasWorked) return told;
  return paragraphs(told, await smallChangeReport(squad, caller, child));
}
