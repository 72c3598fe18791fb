import { join } from "node:path";
import type { Config } from "@opencode-ai/sdk/v2";
import { readJson } from "../../base/files.ts";
import { xdg } from "../../base/project-dirs.ts";
import { modelsOf, providersOf } from "../../config/settings/providers.ts";
import type { Settings } from "../../config/settings/schema.ts";
import { hasPickedModel, withoutModels } from "../models.ts";

// The host cannot be asked while it starts. Its catalogue is on disk once fetched; these stand in until then.
const ALWAYS_KNOWN = [
  "openai",
  "anthropic",
  "google",
  "openrouter",
  "opencode",
  "groq",
  "mistral",
  "deepseek",
  "xai",
  "azure",
];

function catalogueHas(id: string): boolean {
  const cache = xdg("XDG_CACHE_HOME", ".cache");
  return Object.hasOwn(
    readJson<object>(process.env.OPENCODE_MODELS_PATH || join(cache, "opencode", "models.json")) ?? {},
    id,
  );
}

/** Returns a message for each provider that is skipped. */
export async function addProviders(config: Config, settings: Settings): Promise<string[]> {
  const isKnown = (id: string): boolean =>
    Boolean(config.provider?.[id]) || ALWAYS_KNOWN.includes(id) || catalogueHas(id);
  const { providers, skipped } = providersOf(settings, isKnown);
  const listed = await Promise.all(
    providers.map((one) => (one.disabled || isKnown(one.id) ? [one.model ?? []].flat() : modelsOf(one))),
  );
  providers.forEach(({ id, disabled, baseUrl, apiKey, label, model }, index) => {
    if (disabled) {
      config.disabled_providers = [...(config.disabled_providers ?? []), id];
      return;
    }
    const old = config.provider?.[id];
    const models = { ...Object.fromEntries((listed[index] ?? []).map((name) => [name, {}])), ...old?.models };
    if (Object.keys(models).length === 0 && !isKnown(id)) skipped.push(withoutModels(id));
    const options = { ...old?.options, ...(baseUrl && { baseURL: baseUrl }), ...(apiKey && { apiKey }) };
    // With no `npm`, the host keeps a built-in provider's own package and takes the OpenAI-compatible one for a new id.
    config.provider = { ...config.provider, [id]: { ...old, ...(label && { name: label }), options, models } };
    if (model && !config.model && !hasPickedModel()) config.model = `${id}/${model}`;
  });
  return skipped;
}
