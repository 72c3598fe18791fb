import { readText } from "../base/files.ts";
import type { Place } from "../base/place.ts";
import type { CheckResult } from "../workflow/events.ts";
import { statePath } from "./paths.ts";

export const logFile = (place: Place, log: string): string => statePath(place, "output", `${log}.log`);

export const outputOf = (place: Place, { log }: CheckResult): string =>
  readText(logFile(place, log))?.trim() ?? "[the output is not on this machine]";
