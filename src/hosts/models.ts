import { join } from "node:path";
import { isOutOfCredit } from "../agents/providers.ts";
import { readJson } from "../base/files.ts";
import type { Model, Reply } from "../base/host.ts";
import { xdg } from "../base/project-dirs.ts";

export function modelRef({ id }: Model): { providerID: string; modelID: string } {
  const [providerID = "", ...rest] = id.split("/");
  return { providerID, modelID: rest.join("/") };
}

/** Whether the user has ever chosen a model in a TUI. Both hosts keep that in this file. */
export const hasPickedModel = (): boolean =>
  Boolean(
    readJson<{ recent?: unknown[] }>(join(xdg("XDG_STATE_HOME", ".local", "state"), "opencode", "model.json"))?.recent
      ?.length,
  );

export const withoutModels = (id: string): string => `Provider "${id}" lists no models. Give it a "model".`;

export const errorKind = (status = 0, said = ""): "busy" | "provider" =>
  [429, 503, 529].includes(status) && !isOutOfCredit(said) ? "busy" : "provider";

export const TOO_LONG: Reply["error"] = { kind: "length", message: "its replies are cut off at its output limit" };

type Tokens = Record<"input" | "output" | "reasoning", number> & { cache: Record<"read" | "write", number> };

export const totalOf = ({ input, output, reasoning, cache }: Tokens): number =>
  input + output + reasoning + cache.read + cache.write;
