import { setTimeout as delay } from "node:timers/promises";
import * as z from "zod";
import { readJson, writeJson } from "../../base/files.ts";
import { modelListFile } from "../../store/paths.ts";
import { resolveKey } from "./load.ts";
import type { Settings } from "./schema.ts";

export interface Provider {
  id: string;
  /** Without a base URL, it can only adjust a provider that the host knows. */
  baseUrl?: string;
  apiKey?: string;
  model?: string;
  label?: string;
  disabled?: boolean;
}

/** The providers to hand to the host, and a message for each that is skipped. */
export function providersOf(
  settings: Settings,
  isKnown: (id: string) => boolean,
): { providers: Provider[]; skipped: string[] } {
  const providers: Provider[] = [];
  const skipped: string[] = [];
  for (const [id, { type, apiKey, ...rest }] of Object.entries(settings.providers)) {
    const skip = (why: string): number => skipped.push(`Provider "${id}" is skipped: ${why}.`);
    if (rest.disabled) providers.push({ id, disabled: true });
    else if (type && type.toLowerCase() !== "openai") skip(`its type "${type}" is not "openai"`);
    else if (!rest.baseUrl && !isKnown(id)) skip("a new provider needs a baseUrl");
    else if (apiKey && !resolveKey(apiKey)) skip(`its apiKey, ${apiKey}, is not set`);
    else providers.push({ id, ...rest, apiKey: resolveKey(apiKey) || undefined });
  }
  return { providers, skipped };
}

const modelList = z.object({ data: z.array(z.object({ id: z.string() })) });

/** What an endpoint offers. The last answer is kept, so that only the very first start waits for a slow one. */
export async function modelsOf({ baseUrl, apiKey, model }: Provider): Promise<string[]> {
  const file = modelListFile(baseUrl ?? "");
  const ask = async (): Promise<string[]> => {
    const headers = apiKey ? { authorization: `Bearer ${apiKey}` } : undefined;
    const response = await fetch(`${baseUrl?.replace(/\/$/, "")}/models`, {
      headers,
      signal: AbortSignal.timeout(2000),
    });
    return modelList.parse(await response.json()).data.map(({ id }) => id);
  };
  const known = readJson<string[]>(file);
  const fresh = ask()
    .catch(() => known ?? [])
    .then((ids) => {
      writeJson(file, ids);
      return ids;
    })
    .catch(() => []);
  const canStart = known && (known.length > 0 || model);
  const listed = await (canStart ? Promise.race([fresh, delay(50, known, { ref: false })]) : fresh);
  return [...new Set([...(model ? [model] : []), ...listed])];
}
