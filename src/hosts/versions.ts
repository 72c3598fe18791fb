import { engines } from "../../package.json";

/**
 * The oldest version of each host on which `npm run test:oldest` runs a job. opencode 1 checks the same range, but only
 * for a plugin that it fetched by name, and opencode 2 never does, so the squad has to say it too.
 */
export const OLDEST_TESTED: string[] = engines.opencode.match(/\d+\.\d+\.\d+/g) ?? [];

/** What to tell the user of a host that is too old. Builds from source call themselves `local` or 0.0.0, and pass. */
export function olderHostWarning(version: string): string | undefined {
  const [release = "", major] = /(\d+)\.\d+\.\d+/.exec(version) ?? [];
  const oldest = OLDEST_TESTED.find((tested) => tested.startsWith(`${major}.`));
  if (!oldest || release.localeCompare(oldest, "en", { numeric: true }) >= 0) return undefined;
  return `This is opencode ${release}, and the squad needs ${oldest} or later: on older versions jobs can fail through no fault of the model. Run: opencode upgrade`;
}
