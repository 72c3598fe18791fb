import type { Session } from "../../agents/sessions.ts";
import { hideKeys } from "../../base/project-dirs.ts";
import { bullets, messageOf, plain } from "../../base/text.ts";
import type { Squad } from "../../runner/squad.ts";
import type { CommandFile } from "./files.ts";
import { reviewCommand } from "./review.ts";
import { squadCommand } from "./squad.ts";
import { testCommand } from "./test.ts";

/** Resolves to the verdict. */
export type WaitingCommand = (progress: (text: string) => void) => Promise<string>;

/** /squad, /test and /review. The last two run inside the coming turn, so that the session is busy and Esc reaches them. */
export class Commands {
  private readonly waiting = new WeakMap<Session, WaitingCommand>();

  constructor(private readonly squad: Squad) {}

  /** Returns the answer of a command that needs no model. Any other waits for `Turns.beforeModel`. */
  async begin(id: string, { name, body }: CommandFile, args: string): Promise<string | undefined> {
    const { squad } = this;
    if (name === "squad") return squadCommand(squad, body);
    const session = await squad.sessions.get(id);
    const verdict: WaitingCommand = async (progress) => {
      const { faults } = squad.squadConfig.reload();
      if (faults.length > 0) return `/${name} did not run. Mend the settings first:\n${bullets(faults)}`;
      const invocation = { squad, session, args: args.trim(), body, signal: session.turnEnded, progress };
      return (name === "test" ? testCommand : reviewCommand)(invocation).catch(
        (error) => `/${name} did not run: ${messageOf(error)}`,
      );
    };
    this.waiting.set(session, async (progress) => {
      this.drop(session);
      session.halt(
        "/test and /review give a verdict and stop. Say the verdict in a sentence, and leave the next move to the user.",
      );
      return hideKeys(squad.dirs, plain(await verdict(progress)));
    });
    return undefined;
  }

  waitingIn(session: Session): WaitingCommand | undefined {
    return this.waiting.get(session);
  }

  drop(session: Session): void {
    this.waiting.delete(session);
  }
}
