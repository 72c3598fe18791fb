const compact = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });
const dayAndTime = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

export const countText = (count: number): string => compact.format(count);

export const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`;

export const capitalized = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

/** A journal from elsewhere may hold anything in place of a time. */
export const timeText = (at: string | number): string =>
  Number.isNaN(new Date(at).getTime()) ? "" : dayAndTime.format(new Date(at));

export function durationText(ms: number): string {
  if (ms < 60_000) return `${(ms / 1000).toFixed(ms < 10_000 ? 1 : 0)} s`;
  const minutes = Math.round(ms / 60_000);
  return minutes < 60 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

export function agoText(at: string, nowMs: number): string {
  const ms = nowMs - Date.parse(at);
  if (ms < 60_000) return "just now";
  return ms < 12 * 3600_000 ? `${durationText(ms)} ago` : timeText(at);
}

/** Each part is encoded, so the result serves as a route of the page and as a path of the API. */
export const pathTo = (...parts: string[]): string => `/${parts.map(encodeURIComponent).join("/")}`;

export const linkTo = (...parts: string[]): string => `#${pathTo(...parts)}`;
