export const BASE_ROLES = ["orchestrator", "architect", "developer", "reviewer", "explorer"] as const;
export type BaseRole = (typeof BASE_ROLES)[number];

/** The groups that a role file can give up with `without`. */
export const GROUPS = {
  search: ["glob", "grep", "list", "lsp"],
  web: ["webfetch", "websearch", "codesearch"],
  edit: ["edit"],
  shell: ["bash"],
};

const TEAM_TOOLS = ["teammate", "schedule", "update_intent"];
export const SQUAD_TOOLS = ["squad_start", "squad_run", "squad_plan", "squad_report", "squad_verdict", ...TEAM_TOOLS];

/** A host's tools for sessions and worktrees. A session that moved to another folder would leave the guards behind. */
export const MANAGE_HOST = "manage_host";

/** Permissions by name. `*` is whatever the user's build agent has, less what `never` lists. */
export interface Rights {
  has: string[];
  never: string[];
}

export const RIGHTS: Record<BaseRole, Rights> = {
  orchestrator: { has: ["read", "question", "task", "skill", "squad_start", "squad_run", ...TEAM_TOOLS], never: [] },
  architect: { has: ["read", ...GROUPS.search, "skill", "squad_plan"], never: [] },
  developer: {
    has: ["*", "squad_report"],
    never: [...GROUPS.web, "task", MANAGE_HOST, ...SQUAD_TOOLS.filter((tool) => tool !== "squad_report")],
  },
  reviewer: { has: ["read", ...GROUPS.search, "skill", "squad_verdict"], never: [] },
  explorer: { has: ["read", ...GROUPS.search, ...GROUPS.web], never: [] },
};

export const grants = ({ has, never }: Rights, permission: string): boolean =>
  !never.includes(permission) && (has.includes(permission) || has.includes("*"));

const KNOWN = [
  ...Object.values(GROUPS).flat(),
  ...SQUAD_TOOLS,
  ...["read", "task", "question", "skill", "todowrite", "execute", "mcp_resource"],
];

/** An MCP tool or another plugin's. Nothing says what it does, so it is treated like a shell command. */
export const isOpaque = (permission: string): boolean => !KNOWN.includes(permission);
