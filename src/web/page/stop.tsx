import type { VNode } from "preact";
import { useRef, useState } from "preact/hooks";
import type { AgentView } from "../../present/agents.ts";
import { pathTo } from "./format.ts";
import { post } from "./live.ts";
import { Notice } from "./parts.tsx";

/** Nothing, unless the agent is a teammate at work. */
export function Stop({ agent: { kind, live, name, session } }: { agent: AgentView }): VNode | null {
  const dialog = useRef<HTMLDialogElement>(null);
  const [error, setError] = useState<string>();
  if (kind !== "teammate" || !live) return null;
  const close = (): void => dialog.current?.close();
  const open = (): void => {
    setError(undefined);
    dialog.current?.showModal();
  };
  const stop = async (): Promise<void> => {
    // The button is about to go, so the focus moves to what holds it.
    const row = dialog.current?.closest<HTMLElement>("[tabindex]");
    try {
      await post(pathTo("agents", session, "stop"));
      close();
      row?.focus();
    } catch (fault) {
      setError((fault as Error).cause ? (fault as Error).message : "That got no reply. Try again.");
    }
  };
  return (
    <>
      <button type="button" class="stop" aria-label={`Stop ${name}`} onClick={open}>
        Stop
      </button>
      <dialog ref={dialog} aria-label={`Stop ${name}?`}>
        <h2>Stop {name}?</h2>
        <p>Any teammates that it started stop too. Its edits so far stay, and its parent is told.</p>
        {error && <Notice tone="bad" text={error} />}
        <footer>
          <button type="button" onClick={close}>
            Keep it running
          </button>
          <button type="button" class="danger" onClick={stop}>
            Stop teammate
          </button>
        </footer>
      </dialog>
    </>
  );
}
