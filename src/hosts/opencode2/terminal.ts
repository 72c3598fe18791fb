/** The server has no terminal, so the squad's TUI plugin lends it one: it says its size, and shows its toasts. */
import type { Context as TuiContext } from "@opencode/plugin/tui/context";
import type { Room } from "../../base/host.ts";
import { plain } from "../../base/text.ts";
import type { Context, Registration } from "./context.ts";

interface Size {
  columns: number;
  rows: number;
}

type Tone = "progress" | "info" | "warning" | "error";

const LINK = {
  id: "squad",
  methods: { resized: { input: { type: "object" }, output: { type: "boolean" } } },
  events: { toast: { schema: { type: "object" } } },
} as const;

const SIDEBAR_ABOVE_COLUMNS = 120;

/** The server's end. */
export class Terminal {
  /** Until a TUI has said, a server that the command line started for itself assumes the smallest terminal. */
  private size: Size | undefined = process.argv.some((arg) => ["--service", "--stdio"].includes(arg))
    ? { columns: 80, rows: 24 }
    : undefined;
  private emit?: (toast: { message: string; tone: Tone }) => Promise<void>;

  async listen(ctx: Context): Promise<Registration> {
    const link = await ctx.rpc.register(LINK, {
      resized: async (size) => {
        this.size = size as Size;
        return true;
      },
    });
    this.emit = (toast) => link.events.emit("toast", toast);
    return link;
  }

  /** The margins are those of 2.2.5. */
  room(options: number, areDescribed: boolean): Room | undefined {
    if (!this.size) return undefined;
    const { columns, rows } = this.size;
    const sidebar = columns > SIDEBAR_ABOVE_COLUMNS ? 42 : 0;
    return { rows: rows - 10 - (areDescribed ? 2 : 1) * options, columns: columns - sidebar - 11 };
  }

  toast(message: string, tone: Tone = "info"): void {
    this.emit?.({ message: plain(message), tone }).catch(() => {});
  }
}

/** The TUI's end. Returns what undoes it. */
export function lendTerminal({ client, data, renderer, ui }: TuiContext): () => void {
  const rootOf = (id: string): ReturnType<typeof data.session.get> => {
    const session = data.session.get(id);
    return session?.parentID ? rootOf(session.parentID) : session;
  };
  // The conversation, also in the view of a child, which may work in another folder.
  const shown = (): ReturnType<typeof data.session.get> => {
    const route = ui.router.current();
    return route.type === "session" ? rootOf(route.sessionID) : undefined;
  };
  const tellSize = (): void => {
    const location = shown()?.location;
    const size: Size = { columns: renderer.width, rows: renderer.height };
    // A project without the squad has no such method.
    if (location)
      client
        .rpc(LINK)
        .resized(size, { location })
        .catch(() => {});
  };
  renderer.on("resize", tellSize);
  // With each model call, since the server may have been reloaded or have heard from another terminal.
  const stopTelling = data.on("session.step.started", (event) => event.data.sessionID === shown()?.id && tellSize());
  let latest: { tone: Tone; endsAtMs: number } | undefined;
  // Only another toast removes one.
  const clear = (...tones: Tone[]): void => {
    if (latest && tones.includes(latest.tone) && Date.now() < latest.endsAtMs)
      ui.toast.show({ message: "", duration: 1 });
  };
  const stopShowing = client.rpc(LINK).events.on("toast", (event) => {
    if (event.location.directory !== shown()?.location.directory) return;
    const { message, tone } = event.data as { message: string; tone: Tone };
    // The TUI shows nothing of a running tool's progress, so without the sidebar this is all that the user sees of it.
    if (tone === "progress" && renderer.width > SIDEBAR_ABOVE_COLUMNS) return;
    const variant = tone === "progress" ? "info" : tone;
    const duration = variant === "info" ? 5000 : 20_000;
    ui.toast.show({ title: "Squad", message, variant, duration });
    latest = { tone, endsAtMs: Date.now() + duration };
  });
  // A toast would cover the text of a decision.
  const stopClearing = data.on("form.created", () => clear("progress", "info"));
  // After Esc it would say that the job runs on.
  const stopPausing = data.on(
    "session.execution.interrupted",
    (event) => event.data.sessionID === shown()?.id && clear("progress"),
  );
  return () => {
    renderer.off("resize", tellSize);
    for (const stop of [stopTelling, stopShowing, stopClearing, stopPausing]) stop();
  };
}
