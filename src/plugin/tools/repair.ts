import * as z from "zod";
import { parseJson } from "../../base/files.ts";
import { requirementId } from "../../workflow/events.ts";

// Models repeat a slip of form however often it is refused. So what has one plain meaning is taken, and the rest is
// left as it came, for the schema to refuse.

const BOOLEANS: Record<string, boolean> = { true: true, yes: true, false: false, no: false };

const bare = (word: string): string => word.toLowerCase().replace(/[\s_-]/g, "");

const isEmpty = (value: unknown): boolean =>
  value === undefined || value === null || (typeof value === "string" && /^\s*(null)?\s*$/.test(value));

function fromJson(value: unknown): unknown {
  const parsed = typeof value === "string" ? parseJson(value) : undefined;
  return parsed === undefined ? value : fromJson(parsed);
}

function itemsOf(element: z.core.$ZodType, given: unknown): unknown {
  const value = fromJson(given);
  if (Array.isArray(value)) return value.length === 1 && Array.isArray(fromJson(value[0])) ? fromJson(value[0]) : value;
  if (isEmpty(given) || /^(none|n\/a)$/i.test(String(value))) return [];
  if (typeof given !== "string" || element instanceof z.ZodObject) return [value];
  if (element === requirementId) return given.split(/[\s,]+/);
  const rows = given.trim().split(/\s*\n\s*/);
  const bullet = /^([-*]|R?\d+[.):])\s+/;
  if (rows.every((row) => bullet.test(row))) return rows.map((row) => row.replace(bullet, ""));
  // Several lines, words between commas, or JSON that is broken could be one item or many.
  return rows.length > 1 || /^\s*(\[\s*["'{]|\[\w|\{\s*"|(\S+, )+\S+$)/.test(given) ? given : [given];
}

function fieldsOf({ shape }: z.ZodObject, given: unknown): unknown {
  const value = fromJson(given);
  if (typeof value !== "object" || value === null || Array.isArray(value)) return given;
  const sent = new Map(Object.entries(value).map(([key, field]) => [bare(key), field]));
  const known = Object.keys(shape).map(bare);
  // A list that is missing is empty, unless it may have come under a wrong name.
  const isMisnamed = [...sent].some(([key, field]) => !known.includes(key) && !isEmpty(field) && `${field}` !== "");
  const fields = Object.entries(shape).flatMap(([key, schema]) =>
    isMisnamed && !sent.has(bare(key)) ? [] : [[key, repair(schema, sent.get(bare(key)))]],
  );
  return Object.fromEntries(fields.filter(([, field]) => field !== undefined));
}

export function repair(schema: z.core.$ZodType, value: unknown): unknown {
  if (schema instanceof z.ZodOptional) {
    const given = isEmpty(value) ? undefined : repair(schema.unwrap(), value);
    return Array.isArray(given) && given.length === 0 ? undefined : given;
  }
  if (schema instanceof z.ZodObject) return fieldsOf(schema, value);
  if (schema instanceof z.ZodArray) {
    const items = itemsOf(schema.element, value);
    return Array.isArray(items)
      ? items.flatMap((item) => (isEmpty(item) ? [] : [repair(schema.element, item)]))
      : items;
  }
  if (typeof value === "object" || value === undefined) return value ?? undefined;
  const word = bare(String(value));
  if (schema === requirementId && /^r?\d+[.:]?$/.test(word)) return `R${Number(word.replace(/\D/g, ""))}`;
  if (schema instanceof z.ZodBoolean) return Object.hasOwn(BOOLEANS, word) ? BOOLEANS[word] : value;
  if (schema instanceof z.ZodNumber) return Number.isFinite(Number(value)) ? Number(value) : value;
  if (schema instanceof z.ZodEnum)
    return schema.options.find((option) => new RegExp(`^${bare(String(option))}(e?d)?$`).test(word)) ?? value;
  return typeof value === "number" ? String(value) : value;
}
