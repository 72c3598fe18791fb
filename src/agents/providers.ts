/** How long a failing provider is waited for, and what the user is told of it. */
import type { Model } from "../base/host.ts";
import { oneLine } from "../base/text.ts";

/** While the role has another model to turn to. */
const GRACE_MS = 20_000;
/** The longest single wait that a provider may ask for. */
const MAX_WAIT_MS = 3600_000;
const MAX_PAUSE_MS = 60_000;
const MIN_PAUSE_MS = 2000;

/** Its vendor's rule, for which the provider's own words give no reason. */
export const freeModelRefusal = (message: string): string | undefined =>
  /free tier can only be used/i.test(message)
    ? "opencode's free models refuse agents that have no shell tool, and of the squad's roles only the developer has one. Choose another model for the other roles."
    : undefined;

/** It comes as a 429, but no wait ends it. Google words its per-minute limit like OpenAI's empty account, and adds a hint. */
export const isOutOfCredit = (message: string): boolean =>
  /insufficient.(quota|balance|credit|funds)|billing_(hard_limit|not_active)|credit balance|exceeded your current quota(?!.*(google|retry|rate.limit))/is.test(
    message,
  );

export const failureText = (model: Model | undefined, message: string): string =>
  `${model?.id ?? "the default model"}: ${freeModelRefusal(message) ?? oneLine(message, 300)}`;

export const waitText = (ms: number): string =>
  ms < 120_000 ? `${Math.ceil(ms / 1000)} s` : `${Math.round(ms / 60_000)} min`;

/** One stretch of failures, from the first until a model answers. */
export class Outage {
  private readonly startMs = Date.now();
  private modelStartMs = this.startMs;

  constructor(private readonly patienceMs: number) {}

  get isTooLong(): boolean {
    return Date.now() - this.startMs >= this.patienceMs;
  }

  /** Grows with the outage. */
  get pauseMs(): number {
    return Math.min(Math.max(Date.now() - this.startMs, MIN_PAUSE_MS), MAX_PAUSE_MS, this.patienceMs);
  }

  modelChanged(): void {
    this.modelStartMs = Date.now();
  }

  /** Whether to let the host wait and try the same model again, and if not, whether that model may get another turn. */
  judge(waitMs: number, hasOtherModel: boolean): "wait" | "busy" | "failed" {
    if (waitMs > MAX_WAIT_MS) return "failed";
    if (hasOtherModel) return Date.now() + waitMs - this.modelStartMs > GRACE_MS ? "busy" : "wait";
    return this.isTooLong ? "failed" : "wait";
  }
}
