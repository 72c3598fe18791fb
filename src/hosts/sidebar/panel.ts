import type { Tone } from "../../present/tones.ts";
import type { Line } from "../../tui/lines.ts";

// A host finds the imports that it must supply by a pattern, which a minified static import does not match.
const { jsx } = await import("@opentui/solid/jsx-runtime");
const { createEffect, createMemo, createSignal, onCleanup } = await import("solid-js");

const POLL_MS = 500;

/** What the panel needs of a host. Each is read anew when what it depends on changes. */
interface PanelHost {
  session(): string;
  sessionInfo(id: string): { parent?: string; folder: string } | undefined;
  colors(): Record<Tone | "text", unknown>;
}

function rowOf({ text, tone, bold, wraps, note, noteTone }: Line, colors: ReturnType<PanelHost["colors"]>): object {
  const words = jsx("text", {
    fg: colors[tone ?? "text"],
    wrapMode: wraps ? "word" : "none",
    truncate: !wraps,
    flexGrow: 1,
    flexShrink: 1,
    children: bold ? jsx("b", { children: text }) : text,
  });
  // A space, since a text that is cut short runs over the row's gap.
  const beside = note ? [jsx("text", { fg: colors[noteTone ?? "quiet"], flexShrink: 0, children: ` ${note}` })] : [];
  return jsx("box", { flexDirection: "row", children: [words, ...beside] });
}

/** It reads only while the host shows it. */
export function panel({ session, sessionInfo, colors }: PanelHost): object {
  const same = { equals: (a: unknown, b: unknown): boolean => JSON.stringify(a) === JSON.stringify(b) };
  const [lines, setLines] = createSignal<Line[]>([], same);
  const rootOf = (id: string): { root: string; folder?: string } => {
    const info = sessionInfo(id);
    return info?.parent ? rootOf(info.parent) : { root: id, folder: info?.folder };
  };
  const conversation = createMemo(() => rootOf(session()), undefined, same);

  createEffect(() => {
    const { root, folder } = conversation();
    setLines([]);
    if (!folder) return;
    let shown = true;
    let timer: NodeJS.Timeout | undefined;
    onCleanup(() => {
      shown = false;
      clearInterval(timer);
    });
    // Loaded only now, so that the TUI's start does not wait for it.
    import("../../tui/read.ts")
      .then(({ readerOf }) => {
        if (!shown) return;
        const read = readerOf(folder, root);
        setLines(read());
        timer = setInterval(() => setLines(read()), POLL_MS).unref();
      })
      .catch((error) => setLines([{ text: `Squad: ${error}. Restart opencode.`, tone: "bad", wraps: true }]));
  });

  return jsx("box", {
    // An empty box would still get the gap that the host puts between the sidebar's parts.
    get visible() {
      return lines().length > 0;
    },
    get children() {
      return lines().map((line) => rowOf(line, colors()));
    },
  });
}
