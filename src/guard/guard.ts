import type { Roster } from "../agents/roster.ts";
import type { Session } from "../agents/sessions.ts";
import { isInside, realPath } from "../base/files.ts";
import type { Call, Host } from "../base/host.ts";
import { type Folder, type ProjectDirs, REDACTED } from "../base/project-dirs.ts";
import { listOf } from "../base/text.ts";
import type { Role } from "../config/roles/load.ts";
import { SKILL } from "../config/roles/permissions.ts";
import { isOpaque, SQUAD_TOOLS } from "../config/roles/rights.ts";
import type { SquadConfig } from "../config/roles/squad-config.ts";
import type { FileChanges } from "../edits/file-changes.ts";
import type { Jobs } from "../store/jobs.ts";
import { statePath } from "../store/paths.ts";
import { judgeUsersFolder } from "./copy.ts";
import type { Protected } from "./protected.ts";
import { type Ruling, refuse, strictest } from "./ruling.ts";
import { judgeShell } from "./shell.ts";
import { readShellLine } from "./shell-parse.ts";
import { targetsOf } from "./shell-targets.ts";
import { UserRules } from "./user-rules.ts";

/** What it takes to know an agent's permission rules. */
export interface RuleParts {
  dirs: ProjectDirs;
  host: Host;
  squadConfig: SquadConfig;
  roster: Roster;
}

export interface GuardParts extends RuleParts {
  jobs: Jobs;
  guarded: Protected;
  changes: FileChanges;
}

const INSTEAD: Record<Role["base"], string> = {
  orchestrator:
    "Send the explorer to find things out, send the developer for a small change, or open a job with squad_start.",
  architect: "Read and search, and put the rest into a stage of your plan.",
  developer: "Do the work with your own tools, or say that you are blocked.",
  reviewer: "Judge by reading; the plugin runs the checks. Put what should change into a finding.",
  explorer: "Read and search, and say in your answer what you could not do.",
};

/** May this agent make this call? Host permissions only hide tools; this is what holds. It changes nothing. */
export function judge(parts: GuardParts, call: Call, session: Session): Ruling {
  const { squadConfig } = parts;
  const role = squadConfig.role(call.agent);
  if (session.halted) return refuse(session.halted);
  if (!session.child && isInside(statePath(parts.dirs, "workspaces"), session.info.folder) && role)
    return refuse(
      "this is a job's copy of the project, where only the job works. Use the squad in the user's own folder.",
    );
  if (!role) return judgeOutsider(parts, call, session);
  if (session.child?.duty.submitted) return refuse("you have handed in your work. End your turn with one line.");
  if (!squadConfig.may(role, call.permission))
    return refuse(`the ${role.name} may not use ${call.tool}. ${INSTEAD[role.base]}`);
  if (call.permission === "task") return judgeDelegation(parts, call, session);
  if (call.permission === "skill" && role.base === "orchestrator" && call.subject === SKILL) return undefined;
  if (call.permission === "question" || SQUAD_TOOLS.includes(call.permission)) return undefined;

  const access = judgeAccess(parts, call, rulesOf(parts, role.name, session), session.child?.duty.copy);
  const ruling = strictest([access, askIfCommandLoses(parts, call)]);
  return ruling?.refuse || !mayWrite(role, call) ? ruling : (judgeWriter(parts, session) ?? ruling);
}

/** The user's own agents are theirs. Only the squad's tools, a job's developers and lost files concern us. */
function judgeOutsider(parts: GuardParts, call: Call, session: Session): Ruling {
  const { squadConfig } = parts;
  if (SQUAD_TOOLS.includes(call.tool) && !(call.tool === "teammate" && squadConfig.leadsTeammates(call.agent))) {
    return refuse(`${call.tool} belongs to the squad. Tell the user to switch to the orchestrator.`);
  }
  if (call.delegation) return startsDeveloper(parts, call.delegation.role, session);
  return askIfCommandLoses(parts, call);
}

export function rulesOf({ dirs, squadConfig, host, roster }: RuleParts, agent: string, session?: Session): UserRules {
  const lineage = session ? roster.lineage(session.root.id, session.id) : [];
  const spawners = lineage.flatMap(({ spawnedBy }) => spawnedBy ?? []);
  return new UserRules(
    dirs,
    [squadConfig.userRules(agent), ...spawners.map((name) => host.userConfig(name).own)],
    session?.child?.duty.copy,
  );
}

export function startsDeveloper({ squadConfig, jobs }: GuardParts, role: string, session: Session): Ruling {
  if (squadConfig.role(role)?.base !== "developer") return undefined;
  const open = jobs.openOf(session.root.id);
  if (open)
    return refuse(
      `job ${open.id} is open, and only the job starts developers. Call squad_run, with the user's words as note, or amend the requirements with squad_start.`,
    );
  return session.root.turn.outgrewSmallChange ? outgrown(squadConfig) : undefined;
}

function judgeDelegation(parts: GuardParts, { delegation }: Call, session: Session): Ruling {
  const { squadConfig, roster } = parts;
  if (!delegation || !squadConfig.delegates.includes(delegation.role)) {
    return refuse(
      `"${delegation?.role}" is not in the squad. Delegate to one of: ${squadConfig.delegates.join(", ")}.`,
    );
  }
  if (delegation.picksModel) return refuse("the user chooses each role's model. Delegate again without a model.");
  if (delegation.background)
    return refuse("background work goes through teammate. Use that, or delegate in the foreground.");
  if (delegation.resume) {
    const row = roster.row(session.id, delegation.resume);
    const isOwn = row?.kind === "task" && row.parent === session.id && row.role === delegation.role;
    if (!isOwn) {
      return refuse(
        `${delegation.resume} is not a ${delegation.role} task of yours. Start a new task without that id.`,
      );
    }
  }
  return startsDeveloper(parts, delegation.role, session);
}

function judgeAccess({ dirs, guarded, changes }: GuardParts, call: Call, rules: UserRules, copy?: Folder): Ruling {
  const { permission, paths, shell } = call;
  if (shell?.background)
    return refuse(
      "a command in the background would outlast the record of what it changes. Run it in the foreground; start and stop a server within one command.",
    );
  if (shell) return judgeShell(shell.command, shell.cwd, { dirs, rules, guarded, copy });
  const misplaced = copy && judgeUsersFolder(dirs, copy, permission === "edit" ? paths : [], paths);
  if (misplaced) return misplaced;
  if (permission === "edit")
    return strictest([
      guarded.writes(paths, copy),
      rules.onFiles("edit", paths),
      rules.onEscapes(paths),
      askIfLost(changes, paths),
    ]);
  if (permission === "read") return strictest([rules.onFiles("read", paths), rules.onEscapes(paths), hiddenEnv(paths)]);
  const searched = permission === "grep" ? rules.onFiles("read", paths) : undefined;
  // The host asks for these by itself, and only its "always" could get past a deny.
  return [rules.on(permission, call.subject ?? "*"), searched].find((ruling) => ruling?.refuse);
}

function askIfLost(changes: FileChanges, files: string[]): Ruling {
  const theirs = changes.commands.irreplaceable(files);
  return theirs.length > 0
    ? { ask: `changing ${listOf(theirs, 3)}, which git does not keep`, covers: "ignored" }
    : undefined;
}

function askIfCommandLoses({ changes }: GuardParts, { shell }: Call): Ruling {
  if (!shell) return undefined;
  const { replaced, edited, removed } = targetsOf(readShellLine(shell.command, shell.cwd));
  return askIfLost(changes, [...replaced, ...edited, ...removed]);
}

const isEnv = (path: string): boolean => /\.env(\.(?!example$)[^/\\]*)?$/.test(path);

/** The host asks before reading `.env`, but goes by the name of a link to it. */
const hiddenEnv = (paths: string[]): Ruling =>
  paths.some((path) => !isEnv(path) && isEnv(realPath(path))) ? { ask: "reading .env through a link" } : undefined;

export const outgrown = (squadConfig: SquadConfig): Ruling =>
  refuse(
    `a small change may touch ${squadConfig.settings.small_change.max_files} files in one turn, and this is more. Stop and report what is done: the orchestrator must open a job with squad_start, which takes over the changes so far.`,
  );

function judgeWriter({ jobs }: GuardParts, session: Session): Ruling {
  const open = session.child?.duty.job ? undefined : jobs.openOf(session.root.id);
  return (
    open &&
    refuse(`job ${open.id} is open, so only its own assignments may change files. Stop and say what you have done.`)
  );
}

export const mayWrite = (role: Role, { permission, shell }: Call): boolean =>
  permission === "edit" || shell !== undefined || (role.base === "developer" && isOpaque(permission));

/** An agent that was shown a file or a brief with a secret hidden would otherwise write the placeholder over it. */
export const judgeContent = (written: string): Ruling =>
  written.includes(REDACTED) ? refuse(`${REDACTED} stands for a secret. Edit around that line.`) : undefined;
