/** A refusal says why and what to do instead. `ask` lets the call through once the user has said yes,
 * and `covers` names the protected files that such a yes lets it change. */
export type Ruling =
  | { refuse: string; ask?: undefined; covers?: undefined }
  | { ask: string; covers?: Covers; refuse?: undefined }
  | undefined;

export type Covers = "config" | "ignored" | "all";

export const refuse = (why: string): Ruling => ({ refuse: `Refused: ${why}` });

export const strictest = (rulings: Ruling[]): Ruling =>
  rulings.find((ruling) => ruling?.refuse) ?? rulings.find(Boolean);
