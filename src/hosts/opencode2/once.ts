export type Stop = () => Promise<void>;

// Two installs are two copies of this module, so they can meet only on the global object.
const COPIES = Symbol.for("opencode-squad.copies");
const RUNNING = Symbol.for("opencode-squad.running");
const shared = globalThis as { [COPIES]?: string[]; [RUNNING]?: Map<string, Stop> };

/** Of plugins with one id, the host (2.2.5) runs the first, which is the global install, and reports the others as failed. */
export function idOfCopy(name: string, packageRoot: string): string {
  shared[COPIES] ??= [];
  if (!shared[COPIES].includes(packageRoot)) shared[COPIES].push(packageRoot);
  const index = shared[COPIES].indexOf(packageRoot);
  return index === 0 ? name : `${name}.${index + 1}`;
}

/** Of several installs, the one loaded last runs in a project: its own over the global one. */
export async function onlyLast(directory: string, start: () => Promise<Stop>): Promise<Stop> {
  shared[RUNNING] ??= new Map();
  const running = shared[RUNNING];
  await running.get(directory)?.();
  const stop = await start();
  const stopOnce = async (): Promise<void> => {
    if (running.get(directory) !== stopOnce) return;
    running.delete(directory);
    await stop();
  };
  running.set(directory, stopOnce);
  return stopOnce;
}
