import { existsSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { Slots } from "../../src/agents/slots.ts";
import { HEARTBEAT_MS, holderOf, tryLock } from "../../src/base/lock.ts";
import { tempProject } from "./folder.ts";

afterEach(() => vi.useRealTimers());

test("a holder that wakes from a suspend hears that its lock is gone, and leaves its successor's alone", () => {
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  const path = join(tempProject().dir, "lock");
  const onLost = vi.fn();
  const first = tryLock(path, "first", onLost);
  expect(tryLock(path)).toBeUndefined();
  utimesSync(path, 0, 0);
  const second = tryLock(path, "second");
  vi.advanceTimersByTime(HEARTBEAT_MS);
  first?.();
  expect([onLost.mock.calls.length, holderOf(path)]).toMatchObject([1, { note: "second", alive: true }]);
  second?.();
  expect(existsSync(path)).toBe(false);
});

test("a dead process holds no lock", () => {
  const { dir, write } = tempProject();
  write("lock", JSON.stringify({ pid: 2 ** 22 + 1 }));
  expect(tryLock(join(dir, "lock"))).toBeDefined();
});

test("slots count across hosts, go in turn, and are not given to one who has left", async () => {
  const { dirs } = tempProject();
  const [here, there] = [new Slots(dirs, () => 2), new Slots(dirs, () => 2)];
  const [staying, leaving] = [new AbortController(), new AbortController()];
  await Promise.all([here.take("a", staying.signal), there.take("b", staying.signal)]);
  const admitted: string[] = [];
  const waits = [
    ["c", leaving],
    ["d", staying],
    ["e", staying],
  ].map(([name, { signal }]) => here.take(name, signal).then(() => signal.aborted || admitted.push(name)));
  leaving.abort();
  there.give("b");
  await waits[1];
  expect(admitted).toEqual(["d"]);
  expect([here.give("c"), here.give("a")]).toEqual([false, true]);
  await waits[2];
  expect(admitted).toEqual(["d", "e"]);
});
