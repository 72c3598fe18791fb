import matter from "gray-matter";
import { parse } from "yaml";
import type * as z from "zod";
import { messageOf } from "../../base/text.ts";
import { trustedText } from "../../store/distrust.ts";

function refuseScript(): never {
  throw new Error("front matter must be YAML");
}

// gray-matter would evaluate `---js` front matter.
const engines = { yaml: (text: string): object => parse(text) ?? {}, javascript: refuseScript };

/** Throws an error that names the file and the cause. */
export function readMarkdown<Front>(file: string, schema: z.ZodType<Front>): { front: Front; body: string } {
  try {
    const text = trustedText(file);
    if (text === undefined) throw new Error("the file is missing");
    if (text.includes("\0")) throw new Error("this is not UTF-8 text; save it as UTF-8");
    const source = text.replace(/\r\n?/g, "\n").trimStart();
    if (source.startsWith("---\n") && !source.includes("\n---"))
      throw new Error('the front matter has no closing "---"');
    const { data, content } = matter(source, { engines });
    const front = schema.safeParse(data, { jitless: true });
    if (front.success) return { front: front.data, body: content.trim() };
    throw new Error(front.error.issues.map((issue) => [...issue.path, issue.message].join(": ")).join("; "));
  } catch (error) {
    throw new Error(`${file}: ${messageOf(error).split("\n")[0]?.replace(/:$/, "")}`);
  }
}
