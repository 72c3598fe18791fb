import type { VNode } from "preact";
import { useEffect } from "preact/hooks";
import type { FileChange } from "../../edits/history.ts";
import type { ChangePage } from "../file-changes.ts";
import { Line, rowsOf, Tally } from "./diff.tsx";
import { linkTo } from "./format.ts";
import { post, useLive } from "./live.ts";
import { Ago, Empty, Fold, Pending } from "./parts.tsx";
import { replaceRoute } from "./route.ts";

const PER_PAGE = 25;
const MAX_OPEN_CHARS = 2000;

const SCAN_MS = 2000;

/** Nothing announces a save of the user's, so the folder is scanned for as long as somebody looks. */
function scanWhileOpen(): () => void {
  let isOpen = true;
  void (async () => {
    while (isOpen) {
      // The page's own requests tell of an outage.
      if (!document.hidden) await post("/file-changes/scan").catch(() => {});
      await new Promise((resolve) => setTimeout(resolve, SCAN_MS));
    }
  })();
  return () => {
    isOpen = false;
  };
}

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
  const { path, rev, tool, note, at, diff, job, kept } = change;
  const summary = (
    <>
      <span class="heading">
        <code>{path}</code>{" "}
        <span class="muted">
          {job ? `in the workspace of ${job}` : `revision ${rev}`}
          {diff.startsWith("[cut") && ", cut"}
        </span>
      </span>
      <Tally {...change} />
    </>
  );
  return (
    <article class="change">
      <p class="muted">
        <Author change={change} /> · {tool} · <Ago at={at} />
        {note && <span>{note}</span>}
        {kept && <span>Your version is kept in {kept}</span>}
      </p>
      <Fold class="diff" summary={summary} open={diff.length <= MAX_OPEN_CHARS}>
        {() => (
          <div class="lines">
            {rowsOf(diff).map((row, index) => (
              <Line key={index} row={row} />
            ))}
          </div>
        )}
      </Fold>
    </article>
  );
}

/** `cursors` are those of the pages turned so far. All is in the address, so that Back finds it again. */
export function Changes({ find, cursors }: { find: string; cursors: string[] }): VNode {
  const query = new URLSearchParams({ find: find.trim(), cursor: cursors.at(-1) ?? "", limit: `${PER_PAGE}` });
  const loaded = useLive<ChangePage>(`/file-changes?${query}`);
  const { changes, cursor } = loaded.data ?? {};
  useEffect(scanWhileOpen, []);
  const linkToPage = (turned: string[]): string =>
    `${linkTo("changes", find)}?${new URLSearchParams(turned.map((one) => ["before", one]))}`;
  return (
    <>
      <header class="title">
        <h1>File changes</h1>
        <input
          type="search"
          aria-label="Filter by path"
          placeholder="Filter by any part of a path"
          value={find}
          onInput={(event) => replaceRoute(linkTo("changes", event.currentTarget.value))}
        />
      </header>
      {!changes && <Pending of={loaded} />}
      {changes?.length === 0 &&
        (find ? (
          <Empty title="No changes at that path" text="No changed file has that in its path." />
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
        {cursors.length > 0 && <a href={linkToPage(cursors.slice(0, -1))}>Newer</a>}
        {cursor && <a href={linkToPage([...cursors, cursor])}>Older</a>}
      </div>
    </>
  );
}
