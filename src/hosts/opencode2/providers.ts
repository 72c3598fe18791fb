import { modelsOf, type Provider, providersOf } from "../../config/settings/providers.ts";
import type { Settings } from "../../config/settings/schema.ts";
import { hasPickedModel, withoutModels } from "../models.ts";
import type { Context, Editor, Registration } from "./context.ts";

const COMPATIBLE = "@opencode/ai/providers/openai-compatible";

/** The providers of the settings. */
export class Providers {
  /** A message for each that is skipped, as of the last `apply`. */
  skipped: string[] = [];
  private readonly listed = new Map<string, string[]>();
  private added: Provider[] = [];

  constructor(private readonly settings: Settings) {}

  async declare(ctx: Context): Promise<Registration[]> {
    if (Object.keys(this.settings.providers).length === 0) return [];
    let known: string[] = [];
    const providers = await ctx.provider.transform((editor) => {
      known = editor.list().map(({ provider }) => provider.id);
      this.apply(editor);
    });
    // The host runs a transform only once its result is asked for.
    await ctx.provider.list();
    const unknown = this.added.filter(({ id, disabled }) => !disabled && !known.includes(id));
    await Promise.all(unknown.map(async (one) => this.listed.set(one.id, await modelsOf(one))));
    await ctx.provider.reload();
    const fallback = await ctx.model.transform((editor) => {
      const first = this.added.find(({ model }) => model);
      if (first?.model && !hasPickedModel()) editor.default.set(first.id, first.model);
    });
    return [providers, fallback];
  }

  /** Runs before the user's config, so that the first prompt finds the models, and again after it, to win over it. */
  apply(editor: Editor<"provider">): void {
    const { providers, skipped } = providersOf(this.settings, (id) => editor.get(id) !== undefined);
    for (const { id, disabled, baseUrl, apiKey, label, model } of providers) {
      if (disabled) {
        editor.remove(id);
        continue;
      }
      editor.update(id, (provider) => {
        provider.package ||= COMPATIBLE;
        if (baseUrl || apiKey) provider.activation = "enabled";
        provider.name = label ?? provider.name;
        provider.settings = { ...provider.settings, ...(baseUrl && { baseURL: baseUrl }), ...(apiKey && { apiKey }) };
      });
      for (const name of this.listed.get(id) ?? [model ?? []].flat()) editor.models.update(id, name, () => {});
      if (editor.get(id)?.models.size === 0) skipped.push(withoutModels(id));
    }
    [this.added, this.skipped] = [providers, skipped];
  }
}
