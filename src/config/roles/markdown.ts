import { CORE_SCHEMA, load } from "js-yaml";
import type * as z from "zod";
import { messageOf } from "../../base/text.ts";
import { trustedText } from "../../store/distrust.ts";

const FRONT_MATTER = /^---(?:ya?ml)?[ \t]*$(.*?)^---[ \t]*$(.*)/ms;

function split(source: string): { data: unknown; content: string } {
  if (!/^---(?!-)/.test(source)) return { data: {}, content: source };
  if (!/^---(ya?ml)?\s/.test(source)) throw new Error("front matter must be YAML");
  const [, yaml, content = ""] = FRONT_MATTER.exec(source) ?? [];
  if (yaml === undefined) throw new Error('the front matter has no closing "---"');
  return { data: load(yaml, { schema: CORE_SCHEMA }) ?? {}, content };
}

/** Throws an error that names the file and the cause. */
export function readMarkdown<Front>(file: string, schema: z.ZodType<Front>): { front: Front; body: string } {
  try {
    const text = trustedText(file);
    if (text === undefined) throw new Error("the file is missing");
    if (text.includes("\0")) throw new Error("this is not UTF-8 text; save it as UTF-8");
    const { data, content } = split(text.replace(/\r\n?/g, "\n").trimStart());
    const front = schema.safeParse(data, { jitless: true });
    if (front.success) return { front: front.data, body: content.trim() };
    throw new Error(front.error.issues.map((issue) => [...issue.path, issue.message].join(": ")).join("; "));
  } catch (error) {
    throw new Error(`${file}: ${messageOf(error).split("\n")[0]?.replace(/:$/, "")}`);
  }
}
