import type { Session } from "../agents/sessions.ts";
import { bullets } from "../base/text.ts";
import type { Parts } from "../runner/squad.ts";
import { distrustText } from "../runner/watched.ts";
import { distrustedFiles } from "../store/distrust.ts";

/** Tells the user, once, what is wrong with their settings and roles. */
export class SetupFaults {
  private toasted = "";
  private readonly told = new WeakMap<Session, string>();

  constructor(
    private readonly parts: Parts<"squadConfig" | "host" | "inbox" | "guarded">,
    private readonly atStart: string[],
  ) {}

  report(session: Session): void {
    const { squadConfig, host, inbox, guarded } = this.parts;
    squadConfig.reload();
    const own = [...guarded.squadFiles(), ...guarded.configFiles()];
    const distrusted = distrustedFiles().filter((file) => own.includes(file));
    const faults = bullets([
      ...squadConfig.faults,
      ...this.atStart,
      ...(distrusted.length > 0 ? [distrustText(distrusted)] : []),
    ]);
    if (faults && faults !== this.toasted) host.toast(faults, "error");
    this.toasted = faults;
    // A toast is gone in seconds, and a headless run has none.
    if (!faults || faults === this.told.get(session) || !squadConfig.role(session.agent)) return;
    const text = `[squad] Tell the user to mend this:\n${faults}`;
    inbox.post(session.id, { id: `faults ${Date.now()}`, kind: "alert", dueAtMs: Date.now(), text });
    this.told.set(session, faults);
  }
}
