import { fileURLToPath } from "node:url";
import type { FilePart, Part } from "@opencode-ai/sdk/v2";
import { attempt, readBytes } from "../../base/files.ts";
import type { Attachment } from "../../base/host.ts";
import type { Addition } from "../../runner/from-user.ts";

function attachmentOf({ url, mime, filename: name = "a file" }: FilePart): Attachment | undefined {
  const [, isBase64, data] = /^data:[^,]*?(;base64)?,(.*)/s.exec(url) ?? [];
  if (data) return { name, mime, data: isBase64 ? data : Buffer.from(decodeURIComponent(data)).toString("base64") };
  const path = fileURLToPath(url);
  // Of a selection in an editor.
  const [start, end] = ["start", "end"].map((key) => Number(new URL(url).searchParams.get(key)));
  const whole = readBytes(path);
  const bytes =
    start && whole
      ? Buffer.from(
          `${whole}`
            .split("\n")
            .slice(start - 1, end || undefined)
            .join("\n"),
        )
      : whole;
  return bytes && { name, mime, path, data: bytes.toString("base64") };
}

/** Without folders and what else cannot be read. */
export const attachmentsOf = (parts: Part[]): Attachment[] =>
  parts.flatMap((part) => (part.type === "file" && attempt(() => attachmentOf(part))) || []);

/** Parts are stored in the order of their ids. */
export function addTo(parts: Part[], { text, files }: Addition): void {
  const last = parts.at(-1);
  if (!last) return;
  const { id, sessionID, messageID } = last;
  const added = [
    { type: "text", text: `\n\n${text}` } as const,
    ...files.map(
      ({ name, mime, data }) => ({ type: "file", mime, filename: name, url: `data:${mime};base64,${data}` }) as const,
    ),
  ];
  parts.push(...added.map((part, index) => ({ ...part, id: `${id}a${index}`, sessionID, messageID })));
}
