import { useEffect, useRef } from "preact/hooks";

export const KEYS_HELP = [
  ["j k", "files"],
  ["n", "notes"],
  ["v", "seen"],
  ["o", "fold"],
  ["c", "comment"],
  ["/", "filter"],
  ["r", "decide"],
];

const all = (selector: string): HTMLElement[] => [...document.querySelectorAll<HTMLElement>(selector)];

/** Below the bar at the top of the page. */
const TOP_PX = 80;

/** The place in the list of the file that is being read: the one with the focus if it is in sight, else the topmost. */
export function currentFile(): number {
  const cards = all(".file");
  const isInSight = (card: Element): boolean => {
    const { top, bottom } = card.getBoundingClientRect();
    return bottom > TOP_PX && top < innerHeight;
  };
  const focused = cards.findIndex((card) => card.contains(document.activeElement) && isInSight(card));
  if (focused >= 0) return focused;
  return cards.findLastIndex((card) => card.getBoundingClientRect().top <= TOP_PX);
}

export function showFile(index: number): void {
  const card = all(".file")[index];
  card?.scrollIntoView();
  card?.querySelector("button")?.focus({ preventScroll: true });
}

/** The first changed line in sight. From there the arrows move, and Enter opens the comment. */
export function focusLine(index: number): void {
  const buttons = [...(all(".file")[index]?.querySelectorAll<HTMLElement>(".line:not(.same) > button") ?? [])];
  buttons.find((button) => button.getBoundingClientRect().top > TOP_PX)?.focus();
}

function stepLine(event: KeyboardEvent): void {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const buttons = step ? all(".line > button") : [];
  const index = buttons.indexOf(event.target as HTMLElement);
  if (!step || index < 0) return;
  event.preventDefault();
  buttons[index + step]?.focus();
}

/** Never while the user types, and never a key that signs. */
export function useKeys(actions: Record<string, () => unknown>): void {
  const latest = useRef(actions);
  latest.current = actions;
  useEffect(() => {
    const hear = (event: KeyboardEvent): void => {
      const isTyping = (event.target as Element).matches("textarea, input[type=search]");
      if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
      stepLine(event);
      const action = latest.current[event.key];
      if (action) event.preventDefault();
      action?.();
    };
    addEventListener("keydown", hear);
    return () => removeEventListener("keydown", hear);
  }, []);
}
