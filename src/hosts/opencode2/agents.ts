import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Rule } from "../../base/host.ts";
import { promptOf, type Role } from "../../config/roles/load.ts";
import { outsiderRules, permissionsOf } from "../../config/roles/permissions.ts";
import { SQUAD_TOOLS } from "../../config/roles/rights.ts";
import { actionFor, deniesAll, rule } from "../../config/roles/rules.ts";
import type { Plugin } from "../../plugin/plugin.ts";
import type { Editor } from "./context.ts";
import type { OpenCode2, UserSide } from "./host.ts";
import { dataFolder } from "./log.ts";
import { type HostRule, hostModel, hostRules, modelFrom, rulesFrom } from "./names.ts";

/** An agent that no config names, so all that it is given is meant for every agent. It is gone once that is read. */
export const BLANK = "squad-blank";

/** Ends the orchestrator's prompt, which like its skill speaks of `task`. */
export const TASK_NOTE = "\n\nHere, `task` is the `subagent` tool.";

const systemOf = (role: Role): string => promptOf(role) + (role.base === "orchestrator" ? TASK_NOTE : "");

function without(rules: HostRule[], shared: HostRule[]): HostRule[] {
  let next = 0;
  return rules.filter((one) => !(isDeepStrictEqual(one, shared[next]) && ++next));
}

/**
 * The host applies the user's config after a plugin's transform, and shows it to no plugin. So the roles are declared
 * before it and settled after it, and what was added in between is the user's.
 */
export class Agents {
  /** How many rules each agent had before the user's config. */
  private given = new Map<string, number>();

  constructor(
    private readonly plugin: Plugin,
    private readonly host: OpenCode2,
  ) {}

  declare(editor: Editor<"agent">): void {
    editor.update(BLANK, (agent) => Object.assign(agent, { mode: "subagent", hidden: true }));
    for (const role of this.plugin.squadConfig.allRoles) {
      editor.update(role.name, (agent) => {
        const { description, color, temperature } = role;
        const mode = role.base === "orchestrator" ? "primary" : "subagent";
        Object.assign(agent, { description, system: systemOf(role), mode }, color && { color });
        if (temperature !== undefined) agent.request.body.temperature = temperature;
        // A turn that the host resumes after a restart picks its tools by these. No call runs until they are settled.
        agent.permissions.push(...hostRules([rule("*", "deny"), ...this.rulesOf(role)]));
      });
    }
    this.given = new Map(editor.list().map(({ id, permissions }) => [id, permissions.length]));
  }

  settle(editor: Editor<"agent">): void {
    const { squadConfig } = this.plugin;
    const blank = editor.get(BLANK)?.permissions ?? [];
    const defaults = blank.slice(0, this.given.get(BLANK));
    editor.remove(BLANK);
    this.host.user = this.userSide(editor, blank.slice(defaults.length), defaults.length);

    for (const { id } of editor.list()) {
      editor.update(id, (agent) => {
        const role = squadConfig.role(id);
        if (!role) return void agent.permissions.push(...hostRules(this.hidingRules(id, rulesFrom(agent.permissions))));
        // An agent file without a body has emptied it.
        agent.system ||= systemOf(role);
        agent.permissions = [...blank, ...hostRules(this.rulesOf(role))];
        const [model] = squadConfig.models(id);
        if (model) Object.assign(agent, { model: hostModel(model) });
      });
    }
  }

  private userSide(editor: Editor<"agent">, shared: HostRule[], defaults: number): UserSide {
    const agents: UserSide["agents"] = new Map([...this.given.keys()].map((id) => [id, { own: [], disabled: true }]));
    for (const { id, permissions, model } of editor.list()) {
      const own = rulesFrom(without(permissions.slice(this.given.get(id) ?? defaults), shared));
      agents.set(id, { own, model: model && modelFrom(model) });
    }
    return { shared: rulesFrom(shared), agents };
  }

  private rulesOf(role: Role): Rule[] {
    const { squadConfig, dirs } = this.plugin;
    // Where the host keeps the whole of an output that it has cut.
    const outputs = join(dataFolder(), "tool-output", "*");
    const mayRead = actionFor(squadConfig.userRules(role.name), "external_directory", outputs) ?? "allow";
    return [
      ...permissionsOf(role, squadConfig, dirs, this.host.userConfig(role.name)),
      rule("external_directory", mayRead, outputs),
    ];
  }

  /** A further rule for a tool that the host hides from one of its own agents would bring it back. */
  private hidingRules(name: string, applied: Rule[]): Rule[] {
    return outsiderRules(name, this.plugin.squadConfig, this.host.userConfig(name)).filter(
      ({ permission }) => SQUAD_TOOLS.includes(permission) || !deniesAll(applied, permission),
    );
  }
}
