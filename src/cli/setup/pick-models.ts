import { existsSync } from "node:fs";
import { join } from "node:path";
import { autocomplete, confirm, log, spinner } from "@clack/prompts";
import { messageOf, oneLine } from "../../base/text.ts";
import { BASE_ROLES, type BaseRole } from "../../config/roles/rights.ts";
import { globalSettingsFile, loadSettings, projectSettingsFiles } from "../../config/settings/load.ts";
import { connect } from "../../hosts/connect.ts";
import type { OfferedModel } from "../../hosts/report.ts";
import { applyChanges, changeTo, readJsonc } from "./changes.ts";
import { FREE_TIER_NOTE, isFreeTier } from "./free-models.ts";
import { append, type Jsonc, lineEndOf, member, replace, withObject } from "./jsonc.ts";
import type { Target } from "./target.ts";

const ADVICE: Record<BaseRole, string> = {
  orchestrator: "talks to you",
  architect: "plans: take a strong one",
  developer: "writes the code, and uses the most tokens",
  reviewer: "has a veto: take a strong one",
  explorer: "reads and searches: take a cheap one",
};

/** The file in force, since a new one would hide it. */
const settingsFile = ({ scope, dirs }: Target): string =>
  scope === "global"
    ? globalSettingsFile(dirs)
    : (projectSettingsFiles(dirs).find(existsSync) ?? join(dirs.dir, ".squad.json"));

export function withModel(settings: Jsonc, role: string, model: string): Jsonc {
  const [models, value, eol] = [member(settings.root, "models"), JSON.stringify(model), lineEndOf(settings.text)];
  if (!settings.root) return withModel(withObject(settings, `{${eol}  "models": {${eol}  }${eol}}${eol}`), role, model);
  if (!models) return append(settings, settings.root, `"models": { "${role}": ${value} }`);
  const old = member(models, role);
  return old ? replace(settings, old, value) : append(settings, models, `"${role}": ${value}`);
}

/** Price is the only sign of strength that a host gives, so the dearest come first, and for the explorer the cheapest. */
export function optionsFor(role: BaseRole, models: OfferedModel[]): { value: string; label: string }[] {
  const order = role === "explorer" ? 1 : -1;
  const refuses = (model: OfferedModel): boolean => role !== "developer" && isFreeTier(model);
  const price = ({ inputUsd, outputUsd }: OfferedModel): string =>
    inputUsd + outputUsd > 0 ? `$${inputUsd} in, $${outputUsd} out` : "free or unpriced";
  return models
    .toSorted((a, b) => +refuses(a) - +refuses(b) || order * (a.inputUsd + a.outputUsd - b.inputUsd - b.outputUsd))
    .map((model) => ({
      value: model.id,
      label: `${oneLine(model.id)}  ${refuses(model) ? "free, but may refuse this role" : price(model)}`,
    }));
}

/** Enter on a search that matches nothing would skip the role. */
const validate = (choice: unknown): string | undefined => (choice === undefined ? "No model matches that." : undefined);

async function offeredModels({ dirs }: Target, program?: string): Promise<OfferedModel[]> {
  const waiting = spinner();
  waiting.start("Asking opencode for its models");
  try {
    const models = await (await connect(dirs, program)).models();
    if (models.length === 0) throw new Error("opencode has no models yet. Add a provider with: opencode auth login");
    return models;
  } finally {
    waiting.clear();
  }
}

async function pick(target: Target, program?: string): Promise<void> {
  const file = settingsFile(target);
  const { settings, faults } = loadSettings(target.dirs);
  if (faults[0]) throw new Error(faults[0]);
  const message = "Pick a model for each role? Otherwise they keep theirs, or use your current one.";
  if ((await confirm({ message, initialValue: Object.keys(settings.models).length === 0 })) !== true) return;
  const models = await offeredModels(target, program);
  if (models.some(isFreeTier)) log.warn(FREE_TIER_NOTE);
  log.info("Prices are per million tokens. Type to search.");

  const picked: [BaseRole, string][] = [];
  for (const role of BASE_ROLES) {
    const keep = { value: "", label: `Keep ${oneLine([settings.models[role] ?? "the default"].flat().join(", "))}` };
    const options = [keep, ...optionsFor(role, models)];
    const model = await autocomplete({ message: `The ${role} ${ADVICE[role]}`, options, maxItems: 8, validate });
    if (typeof model === "symbol") return log.info("No models were saved.");
    if (model) picked.push([role, model]);
  }
  if (picked.length === 0) return;
  applyChanges(
    changeTo(file, picked.reduce((edited, [role, model]) => withModel(edited, role, model), readJsonc(file)).text),
  );
  log.success(`Saved in ${file}`);
}

/** The install is complete by now, so a failure here only warns. */
export const pickModels = (target: Target, program?: string): Promise<void> =>
  pick(target, program).catch((error) => log.warn(`No models were picked. ${oneLine(messageOf(error))}`));
