export const PROVIDER = "scripted";

export type PluginEntry = string | [string, object];

const CHECKOUT = new URL("../..", import.meta.url).href.replace(/\/$/, "");

function model(id: string, extra: object = {}) {
  return {
    name: `${id} (scripted)`,
    tool_call: true,
    cost: { input: 1, output: 2 },
    limit: { context: 1_000_000, output: 4000 },
    ...extra,
  };
}

const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

function merge(base: unknown, over: unknown): unknown {
  if (!isRecord(base) || !isRecord(over)) return over;
  return { ...base, ...Object.fromEntries(Object.entries(over).map(([key, value]) => [key, merge(base[key], value)])) };
}

/** The text of an `opencode.json` in opencode 1's format, which opencode 2 reads too. */
export function hostConfig(modelUrl: string, plugin: PluginEntry | false = CHECKOUT, overrides: object = {}): string {
  const config = {
    // Without this, opencode 1 rewrites the file to add it.
    $schema: "https://opencode.ai/config.json",
    model: `${PROVIDER}/main`,
    plugin: plugin ? [plugin] : [],
    disabled_providers: ["opencode"],
    snapshot: false,
    lsp: false,
    formatter: false,
    provider: {
      [PROVIDER]: {
        name: "Scripted",
        npm: "@ai-sdk/openai-compatible",
        options: { baseURL: modelUrl, apiKey: "scripted" },
        models: {
          main: model("main", { variants: { high: { reasoningEffort: "high" } } }),
          other: model("other"),
          seeing: model("seeing", { attachment: true, modalities: { input: ["text", "image"], output: ["text"] } }),
          small: model("small"),
          "gpt-5": model("gpt-5"),
          free: model("free", { cost: undefined }),
          tiny: model("tiny", { limit: { context: 50_000, output: 4000 } }),
        },
      },
    },
  };
  return JSON.stringify(merge(config, overrides), null, 2);
}
