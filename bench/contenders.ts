import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

export interface Contender {
  name: string;
  plugin?: string | false;
  /** Its agents in the parts of lead, coder and reviewer. */
  roles: [RegExp, RegExp, RegExp?];
  /** Files under the home folder that switch its remote services off. */
  home?: Record<string, object>;
  env?: Record<string, string>;
}

const PEERS = new URL("peers/", import.meta.url);
const { dependencies } = JSON.parse(readFileSync(new URL("package.json", PEERS), "utf8"));

const peer = (name: string, rest: Omit<Contender, "name">): Contender => ({
  name: `${name} ${dependencies[name]}`,
  plugin: new URL(`node_modules/${name}`, PEERS).href,
  ...rest,
});

/**
 * Without their install scripts, which edit the user's own opencode config. The lock file pins the versions, but lacks
 * some optional packages, so `npm ci` refuses it.
 */
export function installPeers() {
  execFileSync("npm", ["install", "--no-save", "--ignore-scripts", "--loglevel=error"], {
    cwd: fileURLToPath(PEERS),
    stdio: ["ignore", 2, 2],
  });
}

export const CONTENDERS: Contender[] = [
  { name: "bare opencode", plugin: false, roles: [/^build$/, /^general$/] },
  { name: "opencode-squad", roles: [/^orchestrator$/, /^developer$/, /^reviewer$/] },
  peer("opencode-swarm", { roles: [/^architect$/, /^coder$/, /^reviewer$/] }),
  peer("opencode-orchestrator", { roles: [/^commander$/i, /^worker$/i, /^reviewer$/i] }),
  peer("oh-my-opencode-slim", {
    roles: [/^orchestrator$/, /^fixer$/, /^oracle$/],
    home: {
      ".config/opencode/oh-my-opencode-slim.json": { autoUpdate: false, disabled_mcps: ["context7", "gh_grep"] },
    },
  }),
  peer("oh-my-opencode", {
    roles: [/^\W*sisyphus(?!-junior)/i, /sisyphus-junior/i, /^\W*momus/i],
    env: { OMO_DISABLE_POSTHOG: "1", OMO_SEND_ANONYMOUS_TELEMETRY: "0" },
    home: {
      ".omo/omo.jsonc": {
        "[opencode]": {
          telemetry: false,
          auto_update: false,
          model_capabilities: { auto_refresh_on_start: false },
          disabled_mcps: ["websearch", "context7", "grep_app", "codegraph"],
          disabled_hooks: ["auto-update-checker", "ast-grep-sg-provision", "codegraph-bootstrap", "comment-checker"],
        },
      },
    },
  }),
];
