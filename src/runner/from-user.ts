/** What a child is given of the user's own words and attachments, beside its brief. */
import type { Row } from "../agents/roster.ts";
import type { Session } from "../agents/sessions.ts";
import {
  contentOf,
  giveMessagesToJob,
  isCut,
  isText,
  MAX_FILE_CHARS,
  readMessages,
  type UserMessage,
} from "../agents/user-messages.ts";
import { isInside, relativePath } from "../base/files.ts";
import type { Attachment, Model } from "../base/host.ts";
import type { ProjectDirs } from "../base/project-dirs.ts";
import { fenced, listOf, oneLine, paragraphs } from "../base/text.ts";
import { type RuleParts, rulesOf } from "../guard/guard.ts";
import type { Parts } from "./squad.ts";

const MAX_WORDS_CHARS = 24_000;
const MAX_FILES = 6;
/** Outside a job. An orchestrator may ask back before it delegates. */
const RECENT_MESSAGES = 3;

type AlertParts = Parts<"host" | "jobs" | "inbox">;

export interface Addition {
  text: string;
  files: Attachment[];
}

function messagesFor(dirs: ProjectDirs, { root, child }: Session, row: Row): UserMessage[] {
  const job = child?.duty.job;
  if (!job) return row.kind === "assignment" ? [] : readMessages(dirs, { session: root.id }).slice(-RECENT_MESSAGES);
  giveMessagesToJob(dirs, root.id, job);
  return readMessages(dirs, { job });
}

/** For whoever decides what is built. A developer with an architect's plan works from that, and a teammate from its brief. */
function quotedMessages(
  { squadConfig, jobs }: Parts<"squadConfig" | "jobs">,
  { child }: Session,
  row: Row,
  messages: UserMessage[],
): string | undefined {
  const job = child?.duty.job;
  const base = squadConfig.role(row.role)?.base;
  const isPlanned = job && jobs.find(job)?.entries.some((entry) => "role" in entry && entry.role === "architect");
  if (row.kind === "teammate" || !(base === "architect" || (base === "developer" && !isPlanned))) return undefined;
  let room = MAX_WORDS_CHARS;
  // The newest that fit.
  const said = (job ? messages : messages.slice(-1)).toReversed().filter(({ text }) => {
    if (!text.trim() || text.length > room) return false;
    room -= text.length;
    return true;
  });
  if (said.length === 0) return undefined;
  const rank = job ? "the signed requirements outrank them" : "do only the task above";
  return paragraphs(`The user's own words, as background; ${rank}:`, ...said.reverse().map(({ text }) => fenced(text)));
}

/** In a job at its next gate, and otherwise through the orchestrator. */
export function alertUser({ host, jobs, inbox }: AlertParts, { root, child }: Session, text: string): void {
  const file = child?.duty.job ? jobs.openOf(root.id) : undefined;
  if (file?.job.notices.includes(text)) return;
  host.toast(text, "warning");
  if (file) file.append({ type: "notice_added", text });
  else inbox.post(root.id, { id: text, kind: "alert", dueAtMs: Date.now(), text: `[squad] Tell the user: ${text}` });
}

/** A host swaps what a model cannot take for an error that only the model sees. */
async function tellIfBlind(
  parts: AlertParts,
  session: Session,
  media: string[],
  model?: Model,
): Promise<string | undefined> {
  const { host } = parts;
  const inputs = media.length > 0 && model ? await host.inputsOf(model).catch(() => undefined) : undefined;
  const unseen = media.filter((kind) => inputs && !inputs.includes(kind));
  if (unseen.length === 0) return undefined;
  const what = `the attached ${listOf(unseen, 4)}`;
  alertUser(parts, session, `The ${session.agent}'s model, ${model?.id}, cannot see ${what}, and works without it.`);
  return `Your model cannot see ${what}. Do not guess at it: work from the text, and say what you could not check.`;
}

const kindOf = ({ mime }: Attachment): string => (mime === "application/pdf" ? "pdf" : mime.replace(/\/.*/, ""));

/** Called with each message to a child. Nothing is given twice. */
export async function additionFor(
  parts: AlertParts & RuleParts,
  session: Session,
  model?: Model,
): Promise<Addition | undefined> {
  const { dirs, roster } = parts;
  const row = roster.row(session.root.id, session.id);
  if (!row) return undefined;
  const messages = messagesFor(dirs, session, row).filter(({ atMs }) => atMs > (row.heardUpToMs ?? 0));
  const rules = rulesOf(parts, row.role, session);
  const attached = messages
    .flatMap(({ files }) => files)
    .filter(({ path }) => !path || !rules.onFiles("read", [path])?.refuse);
  // One that needs the user's yes is only named, so that reading it asks them.
  const given = attached.filter(({ data, path }) => data && !(path && rules.onFiles("read", [path]))).slice(-MAX_FILES);
  const files = given.filter((file) => !isText(file));
  const media = [...new Set([...(row.media ?? []), ...files.map(kindOf)])];
  if (messages.length > 0) roster.update(session, { heardUpToMs: messages.at(-1)?.atMs, media });
  const nameOf = ({ name, path }: Attachment): string =>
    oneLine(path && isInside(dirs.root, path) ? relativePath(dirs.dir, path) : name, 200);
  const leftOut = attached.filter((file) => !given.includes(file)).map(nameOf);
  for (const file of given.filter(isCut)) {
    const rest = file.path ? "They are told to read the rest." : "Save it in the project, for them to read the rest.";
    const start = `the first ${MAX_FILE_CHARS.toLocaleString("en")} characters`;
    alertUser(parts, session, `The roles get only ${start} of the attached ${nameOf(file)}. ${rest}`);
  }
  const text = paragraphs(
    quotedMessages(parts, session, row, messages),
    ...given
      .filter(isText)
      .map(
        (file) =>
          `The user attached ${nameOf(file)}, which then read:\n${fenced(contentOf(file))}${isCut(file) ? "\nThat is only its start. Read the file for the rest." : ""}`,
      ),
    files.length > 0 && `The user attached ${listOf(files.map(nameOf), MAX_FILES)}.`,
    leftOut.length > 0 && `Also attached, but not passed on; read what you need: ${listOf(leftOut, 10)}.`,
    await tellIfBlind(parts, session, media, model),
  );
  return text ? { text, files } : undefined;
}
