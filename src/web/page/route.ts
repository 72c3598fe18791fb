import { useLayoutEffect, useState } from "preact/hooks";

interface Route {
  tab: string;
  id: string;
  query: URLSearchParams;
}

function routeNow(): Route {
  const [, tab = "jobs", id = "", search] = /^#\/(jobs|agents|changes)(?:\/([^?]*))?(\?.*)?$/.exec(location.hash) ?? [];
  const query = new URLSearchParams(search);
  try {
    return { tab, id: decodeURIComponent(id), query };
  } catch {
    return { tab, id, query };
  }
}

/** Changes the address without a new step for Back, and leaves the focus where it is. */
export function replaceRoute(link: string): void {
  history.replaceState(history.state, "", link);
  dispatchEvent(new Event("routereplaced"));
}

/** By the entries of the browser's history. */
const positions = new Map<string, number>();

function entryNow(): string {
  if (!history.state) history.replaceState(String(Math.random()), "");
  return history.state;
}

/** The browser would restore a position before the page has its data, and so fall short of it. */
function keepScrollPositions(): void {
  history.scrollRestoration = "manual";
  let [entry, wanted]: [string, number?] = [entryNow()];
  const restore = (): void => {
    if (wanted === undefined) return;
    scrollTo(0, wanted);
    if (scrollY >= wanted - 1) wanted = undefined;
  };
  new ResizeObserver(restore).observe(document.body);
  for (const type of ["wheel", "keydown", "pointerdown"])
    addEventListener(type, () => {
      wanted = undefined;
    });
  addEventListener("hashchange", () => {
    positions.set(entry, wanted ?? scrollY);
    entry = entryNow();
    wanted = positions.get(entry) ?? 0;
    // Once the old page is gone.
    requestAnimationFrame(restore);
  });
}

export function useRoute(): Route {
  const [route, setRoute] = useState(routeNow);
  // Not after the first paint, or an address that changes before it would be missed.
  useLayoutEffect(() => {
    keepScrollPositions();
    addEventListener("routereplaced", () => setRoute(routeNow()));
    addEventListener("hashchange", () => {
      setRoute(routeNow());
      // As after a page load, the keyboard goes on from the top of the new page.
      document.querySelector("main")?.focus({ preventScroll: true });
    });
  }, []);
  return route;
}
