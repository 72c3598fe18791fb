import type { Session } from "../../agents/sessions.ts";
import type { JobFile } from "../../store/job-file.ts";
import type { JobWork } from "../../workspace/job-work.ts";
import type { Squad } from "../squad.ts";

/** One call of squad_run. */
export interface Run {
  squad: Squad;
  file: JobFile;
  work: JobWork;
  lead: Session;
  signal: AbortSignal;
  /** Also fires at the cost limit, which stops models but lets checks finish. */
  paidSignal: AbortSignal;
  pause(): void;
  /** Whether the user has written since it began. */
  userSpoke(): boolean;
  /** Shows one of the things that are happening now, or with no text takes it away. */
  show(key: unknown, text?: string): void;
}
