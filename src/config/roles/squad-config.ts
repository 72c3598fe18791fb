import type { Host, Model, Rule } from "../../base/host.ts";
import type { ProjectDirs } from "../../base/project-dirs.ts";
import type { JobSettings } from "../../workflow/events.ts";
import { type LoadedSettings, loadSettings } from "../settings/load.ts";
import type { Settings } from "../settings/schema.ts";
import { loadRoles, type Role } from "./load.ts";
import { replacedSentence, replacingAgents } from "./replaced.ts";
import { grants, SQUAD_TOOLS } from "./rights.ts";
import { rule, rulesFor } from "./rules.ts";

type UserSide = Pick<Host, "userConfig" | "smallModel">;

const RISKY_RIGHTS = { bash: "run commands", edit: "edit files" };

/** The roles at work, with what the settings and the user's own config make of them. */
export class SquadConfig {
  /** With those that the user has disabled. */
  readonly allRoles: Role[];
  readonly roleFaults: string[];
  private readonly misnamed: string[];
  private loaded: LoadedSettings;

  constructor(
    packageRoot: string,
    private readonly dirs: ProjectDirs,
    private readonly options: unknown,
    private readonly user: UserSide,
  ) {
    this.loaded = loadSettings(dirs, options);
    const { roles, faults, misnamed } = loadRoles(packageRoot, dirs, this.settings);
    this.allRoles = roles;
    this.roleFaults = faults;
    this.misnamed = misnamed.map(
      (fault) => `${this.loaded.files.at(-1) ?? "The plugin's options"}: ${fault}. Mend it and restart opencode.`,
    );
    this.loaded.faults.push(...this.misnamed);
  }

  get settings(): Settings {
    return this.loaded.settings;
  }

  /** Reads the settings again, so that a mended file needs no restart. Roles are fixed when the host starts. */
  reload(): LoadedSettings {
    this.loaded = loadSettings(this.dirs, this.options);
    this.loaded.faults.push(...this.misnamed);
    return this.loaded;
  }

  get faults(): string[] {
    return [...this.loaded.faults, ...this.roleFaults];
  }

  get roles(): Role[] {
    return this.allRoles.filter((role) => !this.user.userConfig(role.name).disabled);
  }

  /** The roles that the orchestrator may delegate to. */
  get delegates(): string[] {
    return this.roles.filter((role) => role.base !== "orchestrator").map((role) => role.name);
  }

  /** Models write `Explorer` and `@explorer` too. */
  delegateNamed(given?: string): string | undefined {
    const meant = given?.trim().replace(/^@/, "").toLowerCase();
    return this.delegates.find((name) => name.toLowerCase() === meant);
  }

  role(name?: string): Role | undefined {
    return this.allRoles.find((role) => role.name === name);
  }

  /** The models to try in turn. */
  models(name: string, inherited?: Model): (Model | undefined)[] {
    const small = this.role(name)?.base === "explorer" ? this.user.smallModel() : undefined;
    const own = this.user.userConfig(name).model;
    const listed = [this.settings.models[name] ?? []].flat().filter((id) => id !== own?.id);
    const given = [...(own ? [own] : []), ...listed.map((id) => ({ id }))];
    return given.length > 0 ? given : [small ? { id: small } : inherited];
  }

  /** The user's rules as they bear on an agent. A developer also has those of their build agent. */
  userRules(name: string): Rule[] {
    const { shared, own } = this.user.userConfig(name);
    const build = this.role(name)?.base === "developer" ? this.user.userConfig("build").own : [];
    return [...shared, ...build, ...own];
  }

  /** Whether an agent is offered `teammate`. The guard decides each spawn. */
  leadsTeammates(name: string): boolean {
    const { agents, max_depth } = this.settings.teammates;
    const base = this.role(name)?.base;
    if (base && base !== "orchestrator") return base === "developer" && max_depth > 1;
    return max_depth > 0 && agents.includes(name);
  }

  /** The user's `agent.<role>` permissions win over the role's own, except for delegation and the squad's tools. */
  may(role: Role, permission: string): boolean {
    if (permission === "teammate") return this.leadsTeammates(role.name);
    if (grants(role.rights, permission)) return true;
    if (permission === "task" || SQUAD_TOOLS.includes(permission)) return false;
    return rulesFor(this.user.userConfig(role.name).own, permission).some(({ action }) => action !== "deny");
  }

  /** Whom a role may start with `task`. These rules come last, so that no setting widens them. */
  delegationRules(role: Role): Rule[] {
    const allowed = role.base === "orchestrator" ? this.delegates : [];
    return [rule("task", "deny"), ...allowed.map((name) => rule("task", "allow", name))];
  }

  /** One sentence for each role whose prompt an agent of the user's replaces. */
  replacedRoles(): string[] {
    return replacingAgents(this.dirs, this.roles).map((agent) => {
      const role = this.role(agent.name);
      const gains = Object.entries(RISKY_RIGHTS).flatMap(([permission, words]) =>
        role && !grants(role.rights, permission) && this.may(role, permission) ? words : [],
      );
      return replacedSentence(agent, gains);
    });
  }

  /** What a job that opens now is signed under. */
  jobSettings(): JobSettings {
    const { checks = [], setup, isolation, review, gates, limits } = this.settings;
    return {
      architect: this.delegates.includes("architect"),
      developer: this.delegates.includes("developer"),
      reviewers: this.roles.filter((role) => role.base === "reviewer").map((role) => role.name),
      roleFaults: this.roleFaults.length > 0 ? this.roleFaults : undefined,
      checks,
      setup,
      inPlace: isolation === "none",
      maxRounds: review.max_iterations,
      signStages: gates.delivery_stage_approval,
      limits,
    };
  }
}
