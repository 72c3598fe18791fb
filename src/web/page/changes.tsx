import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { FileChange } from "../../edits/history.ts";
import type { ChangePage } from "../api.ts";
import { Diff } from "./diff.tsx";
import { linkTo } from "./format.ts";
import { useLive } from "./live.ts";
import { Ago, Empty, Pending } from "./parts.tsx";

const PER_PAGE = 25;
const MAX_OPEN_CHARS = 2000;

function Author({ change: { session, agent, ranBy = [] } }: { change: FileChange }): VNode {
  if (ranBy.length === 0) return session ? <a href={linkTo("agents", session)}>{agent}</a> : <strong>{agent}</strong>;
  const links = ranBy.flatMap((one, index) => [
    index > 0 && " or ",
    <a key={one.session} href={linkTo("agents", one.session)}>
      {one.agent}
    </a>,
  ]);
  return <>a command of {links}</>;
}

function Change({ change }: { change: FileChange }): VNode {
  const { path, rev, tool, note, at, diff, added, removed, job, kept } = change;
  return (
    <article class="change">
      <p class="muted">
        <Author change={change} /> · {tool} · <Ago at={at} />
        {note && <span>{note}</span>}
        {kept && <span>Your version is kept in {kept}</span>}
      </p>
      <Diff
        text={diff}
        counts={{ added, removed }}
        folded={diff.length > MAX_OPEN_CHARS}
        heading={
          <>
            <code>{path}</code>{" "}
            <span class="muted">
              {job ? `in the workspace of ${job}` : `revision ${rev}`}
              {diff.startsWith("[cut") && ", cut"}
            </span>
          </>
        }
      />
    </article>
  );
}

export function Changes({ path: linked }: { path: string }): VNode {
  const [path, setPath] = useState(linked);
  // The cursors of the pages turned so far, so that the way back is known.
  const [turned, setTurned] = useState<string[]>([]);
  const query = new URLSearchParams({ path: path.trim(), cursor: turned.at(-1) ?? "", limit: `${PER_PAGE}` });
  const loaded = useLive<ChangePage>(`/file-changes?${query}`);
  const { changes, cursor } = loaded.data ?? {};
  const filter = (typed: string): void => {
    setPath(typed);
    setTurned([]);
    history.replaceState(null, "", linkTo("changes", typed));
  };
  const turn = (cursors: string[]): void => {
    setTurned(cursors);
    scrollTo(0, 0);
  };
  return (
    <>
      <header class="title">
        <h1>File changes</h1>
        <input
          type="search"
          aria-label="Filter by path"
          placeholder="Filter by a file or folder, such as src"
          value={path}
          onInput={(event) => filter(event.currentTarget.value)}
        />
      </header>
      {!changes && <Pending of={loaded} />}
      {changes?.length === 0 &&
        (path ? (
          <Empty
            title="No changes at that path"
            text="Give the whole path of a file or folder, from the top of the worktree."
          />
        ) : (
          <Empty
            title="No file has changed yet"
            text="Ask the orchestrator for a change. Each edit appears here, with who made it."
          />
        ))}
      {changes?.map((change) => (
        <Change key={change.id} change={change} />
      ))}
      <div class="more">
        {turned.length > 0 && (
          <button type="button" onClick={() => turn(turned.slice(0, -1))}>
            Newer
          </button>
        )}
        {cursor && (
          <button type="button" onClick={() => turn([...turned, cursor])}>
            Older
          </button>
        )}
      </div>
    </>
  );
}
