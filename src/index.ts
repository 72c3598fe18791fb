import { fileURLToPath } from "node:url";
import type { Hooks, PluginInput } from "@opencode-ai/plugin";
import { server } from "./hosts/opencode1/index.ts";
import { once } from "./hosts/opencode1/once.ts";

const packageRoot = fileURLToPath(new URL("..", import.meta.url));

export default {
  id: "opencode-squad",
  server: (input: PluginInput, options?: unknown): Promise<Hooks> =>
    once(input, () => server(packageRoot, input, options)),
};
