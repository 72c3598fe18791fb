import { fileURLToPath } from "node:url";
import type { Hooks, PluginInput } from "@opencode-ai/plugin";
import { homeOf } from "./hosts/folders.ts";
import { once } from "./hosts/opencode1/once.ts";
import type { Context } from "./hosts/opencode2/context.ts";
import { idOfCopy, onlyLast, type Stop } from "./hosts/opencode2/once.ts";

const packageRoot = fileURLToPath(new URL("..", import.meta.url));

/** opencode 1 calls `server`, and opencode 2 `setup`. Each loads only its own adapter. */
export default {
  id: idOfCopy("opencode-squad", packageRoot),
  async server(input: PluginInput, options?: unknown): Promise<Hooks> {
    const { server } = await import("./hosts/opencode1/index.ts");
    return once(input, () => server(packageRoot, input, options));
  },
  async setup(ctx: Context): Promise<Stop> {
    const { directory } = ctx.location;
    if (homeOf(directory)) return (await import("./hosts/opencode2/folders.ts")).setupWorkspace(ctx);
    return onlyLast(directory, async () => (await import("./hosts/opencode2/index.ts")).setup(packageRoot, ctx));
  },
};
