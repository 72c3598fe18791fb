import type { Plugin } from "@opencode/plugin/tui";
import type { TuiPluginApi } from "@opencode-ai/plugin/tui";
import { panel } from "./panel.ts";

/** Just below the host's own lines on the context, which have 100. */
const ORDER = 150;

export async function addToOpencode1({ slots, state, theme }: TuiPluginApi): Promise<void> {
  const content = (_: unknown, props: { session_id: string }): object =>
    panel({
      session: () => props.session_id,
      sessionInfo(id) {
        const info = state.session.get(id);
        return info && { parent: info.parentID, folder: info.directory };
      },
      colors() {
        const { text, textMuted, info, warning, success, error } = theme.current;
        return { text, quiet: textMuted, busy: info, due: warning, good: success, bad: error };
      },
    });
  slots.register({ order: ORDER, slots: { sidebar_content: content } });
}

export const addToOpencode2 = (context: Plugin.Context): (() => void) =>
  context.ui.slot({
    append: "sidebar.content",
    render: (props) =>
      panel({
        session: () => props.sessionID,
        sessionInfo(id) {
          const info = context.data.session.get(id);
          return info && { parent: info.parentID, folder: info.location.directory };
        },
        colors() {
          const { base, muted, feedback } = context.theme.text;
          const { info, warning, success, error } = feedback;
          return { text: base, quiet: muted, busy: info.base, due: warning.base, good: success.base, bad: error.base };
        },
      }),
  });
