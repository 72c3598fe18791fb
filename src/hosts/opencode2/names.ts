/** Between the squad's names for tools, permissions and models, and this host's. */
import { homedir } from "node:os";
import type { Call, Model, Rule } from "../../base/host.ts";
import { MANAGE_HOST } from "../../config/roles/rights.ts";
import { matchesWildcard } from "../../config/roles/rules.ts";
import { type Args, callOf, textOf } from "../calls.ts";
import { modelRef } from "../models.ts";

export interface HostRule {
  action: string;
  resource: string;
  effect: Rule["action"];
}

interface HostModel {
  providerID: string;
  id: string;
  variant?: string;
}

const OURS = new Map([
  ["shell", "bash"],
  ["subagent", "task"],
  ["patch", "apply_patch"],
]);
const MANAGING = ["opencode_session_*", "opencode_worktree_*"];
const THEIRS = new Map([
  ["bash", ["shell"]],
  ["task", ["subagent"]],
  [MANAGE_HOST, MANAGING],
]);

export const ourName = (name: string): string => OURS.get(name) ?? name;

export const rulesFrom = (rules: readonly HostRule[]): Rule[] =>
  rules.map(({ action, resource, effect }) => ({ permission: ourName(action), pattern: resource, action: effect }));

export const hostRules = (rules: Rule[]): HostRule[] =>
  rules.flatMap(({ permission, pattern, action: effect }) =>
    (THEIRS.get(permission) ?? [permission]).map((action) => ({ action, resource: pattern, effect })),
  );

export const modelFrom = ({ providerID, id, variant }: HostModel): Model => ({ id: `${providerID}/${id}`, variant });

export function hostModel(model: Model): HostModel {
  const { providerID, modelID: id } = modelRef(model);
  return { providerID, id, ...(model.variant && { variant: model.variant }) };
}

const expanded = (path: unknown): string | undefined => textOf(path)?.replace(/^~(?=\/|$)/, homedir());

export function translateCall(
  directory: string,
  who: Pick<Call, "id" | "session" | "agent">,
  tool: string,
  args: Args,
): Call {
  // Each is set even if empty, so that an argument which the host ignores cannot stand in for the one that it uses.
  const renamed = {
    filePath: expanded(args.path),
    workdir: expanded(args.workdir),
    subagent_type: args.agent,
    task_id: args.sessionID,
    name: args.id,
  };
  const call = { ...callOf(directory, who, ourName(tool), { ...args, ...renamed }), tool };
  return MANAGING.some((pattern) => matchesWildcard(pattern, tool)) ? { ...call, permission: MANAGE_HOST } : call;
}
