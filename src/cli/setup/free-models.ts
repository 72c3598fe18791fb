import type { OfferedModel } from "../../hosts/report.ts";

/** The free tier of opencode's own provider. A local model has no price either, and no such rule. */
export const isFreeTier = ({ id, inputUsd, outputUsd }: OfferedModel): boolean =>
  id.startsWith("opencode/") && inputUsd + outputUsd === 0;

export const FREE_TIER_NOTE =
  "opencode's free models are reported to answer 403 to an agent without a shell tool, which is every role but the developer. That is the vendor's rule, so give the other roles another model.";
