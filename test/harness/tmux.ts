import { execFileSync, spawnSync } from "node:child_process";
import { join } from "node:path";
import { afterExit, killTree } from "./processes.ts";
import { until } from "./until.ts";
import { Workspace, type WorkspaceOptions } from "./workspace.ts";

export const hasTmux = spawnSync("tmux", ["-V"]).status === 0;

export interface TuiOptions extends WorkspaceOptions {
  columns?: number;
  rows?: number;
  args?: string[];
}

/** The host's real TUI, in a tmux server of its own. */
export class Tui extends Workspace {
  readonly #socket = join(this.home, "tmux");
  #stop?: () => void;

  constructor(private readonly tuiOptions: TuiOptions) {
    super(tuiOptions);
  }

  /** Resolves once the prompt takes input. */
  override async open(): Promise<this> {
    await super.open();
    const { columns = 140, rows = 40 } = this.tuiOptions;
    const { binary, args, cwd } = this.command(this.tuiOptions.args);
    const size = ["-x", String(columns), "-y", String(rows)];
    // The pane stays after a crash, so that the screen shows why.
    const keepPane = ["set-option", "-g", "remain-on-exit", "on", ";"];
    const session = ["new-session", "-d", "-P", "-F", "#{pid} #{pane_pid}", ...size, "-c", cwd];
    const [server = "", pane = ""] = this.#tmux(...keepPane, ...session, "env", binary, ...args)
      .trim()
      .split(" ");
    const callOff = afterExit('kill -9 "$1" "-$2"', server, pane);
    this.#stop = () => {
      killTree(Number(server));
      callOff();
    };
    await this.waitFor(/\(scripted\)/);
    return this;
  }

  #tmux(...args: string[]): string {
    const { env, cwd } = this.command();
    return execFileSync("tmux", ["-u", "-f", "/dev/null", "-S", this.#socket, ...args], { cwd, env, encoding: "utf8" });
  }

  /** Presses keys by their tmux names, such as `Enter`, `Escape`, `BTab` or `C-c`. */
  keys(...keys: string[]): void {
    this.#tmux("send-keys", ...keys);
  }

  type(text: string): void {
    this.#tmux("send-keys", "-l", "--", text);
  }

  /** Types a message and sends it, once the prompt has taken it in. */
  async submit(text: string): Promise<void> {
    this.type(text);
    await this.waitFor(text.trim().slice(0, 30));
    this.keys("Enter");
  }

  screen({ colors = false } = {}): string {
    return this.#tmux("capture-pane", "-p", ...(colors ? ["-e"] : []));
  }

  /** Resolves with the screen once it shows `wanted`. */
  waitFor(wanted: string | RegExp, timeoutMs?: number): Promise<string> {
    let screen = "";
    const shown = () => {
      screen = this.screen();
      return (typeof wanted === "string" ? screen.includes(wanted) : wanted.test(screen)) && screen;
    };
    return this.guard(until(shown, () => `${wanted} on this screen:\n${screen}`, timeoutMs));
  }

  override async close(): Promise<void> {
    this.#stop?.();
    this.#stop = undefined;
    await super.close();
  }
}
