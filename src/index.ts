import { fileURLToPath } from "node:url";
import type { Hooks, PluginInput } from "@opencode-ai/plugin";
import { server } from "./hosts/opencode1/index.ts";
import { once } from "./hosts/opencode1/once.ts";
import type { Context } from "./hosts/opencode2/context.ts";
import { setup } from "./hosts/opencode2/index.ts";
import { idOfCopy, onlyLast, type Stop } from "./hosts/opencode2/once.ts";

const packageRoot = fileURLToPath(new URL("..", import.meta.url));

/** opencode 1 calls `server`, and opencode 2 `setup`. */
export default {
  id: idOfCopy("opencode-squad", packageRoot),
  server: (input: PluginInput, options?: unknown): Promise<Hooks> =>
    once(input, () => server(packageRoot, input, options)),
  setup: (ctx: Context): Promise<Stop> => onlyLast(ctx.location.directory, () => setup(packageRoot, ctx)),
};
