import type { Context } from "@opencode/plugin/tui/context";
import { lendTerminal } from "./hosts/opencode2/terminal.ts";
import { addToOpencode1, addToOpencode2 } from "./hosts/sidebar/slots.ts";

function setup(context: Context): () => void {
  const cleanups = [lendTerminal(context), addToOpencode2(context)];
  return () => {
    for (const cleanup of cleanups) cleanup();
  };
}

export default { id: "opencode-squad", tui: addToOpencode1, setup };
