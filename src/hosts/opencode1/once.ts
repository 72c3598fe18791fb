import type { Hooks, PluginInput } from "@opencode-ai/plugin";

// Two installs are two copies of this module, so they can meet only on the global object.
const STARTED = Symbol.for("opencode-squad.started");
const shared = globalThis as { [STARTED]?: WeakMap<PluginInput, Hooks> };

/**
 * Of several installs, the one loaded last runs: a project's over the global one. The host (1.19.5) hands one `input`
 * to all plugins of a project, makes a new one on a reload, and calls no hook until all have loaded.
 */
export async function once(input: PluginInput, start: () => Hooks): Promise<Hooks> {
  shared[STARTED] ??= new WeakMap();
  const earlier = shared[STARTED].get(input) ?? {};
  const hooks = start();
  shared[STARTED].set(input, hooks);
  await earlier.dispose?.();
  for (const name of Object.keys(earlier)) delete earlier[name as keyof Hooks];
  return hooks;
}
