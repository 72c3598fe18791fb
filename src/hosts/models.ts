import { dirname, join } from "node:path";
import { readJson } from "../base/files.ts";
import type { Model } from "../base/host.ts";
import { stateHome } from "../base/place.ts";

export function modelRef({ id }: Model): { providerID: string; modelID: string } {
  const [providerID = "", ...rest] = id.split("/");
  return { providerID, modelID: rest.join("/") };
}

/** Whether the user has ever chosen a model in a TUI. Both hosts keep that in this file. */
export const hasPickedModel = (): boolean =>
  Boolean(readJson<{ recent?: unknown[] }>(join(dirname(stateHome()), "opencode", "model.json"))?.recent?.length);

export const withoutModels = (id: string): string => `Provider "${id}" lists no models. Give it a "model".`;

type Tokens = Record<"input" | "output" | "reasoning", number> & { cache: Record<"read" | "write", number> };

export const totalOf = ({ input, output, reasoning, cache }: Tokens): number =>
  input + output + reasoning + cache.read + cache.write;
