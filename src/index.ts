import { fileURLToPath } from "node:url";
import type { Hooks, PluginInput } from "@opencode-ai/plugin";
import { server } from "./hosts/opencode1/index.ts";

const packageRoot = fileURLToPath(new URL("..", import.meta.url));

export default {
  id: "opencode-squad",
  server: async (input: PluginInput, options?: unknown): Promise<Hooks> => server(packageRoot, input, options),
};
