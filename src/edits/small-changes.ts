import type { Ledger } from "./ledger.ts";
import { type FileEdit, sameVersion } from "./version.ts";

/** What developers change outside a job, in one turn of each conversation. A job that opens then takes it over. */
export class SmallChanges {
  private readonly byRoot = new Map<string, (FileEdit & { session: string })[]>();

  constructor(ledger: Ledger) {
    ledger.listener = (edit, { owner }) => {
      if (!owner) return;
      const edits = this.byRoot.get(owner.root) ?? [];
      edits.push({ ...edit, session: owner.session });
      this.byRoot.set(owner.root, edits);
    };
  }

  /** In the order in which they were made. */
  all(root: string): FileEdit[] {
    return this.byRoot.get(root) ?? [];
  }

  /** Each file from before its first edit to after its last, of all developers or of one. */
  net(root: string, session?: string): FileEdit[] {
    const byPath = new Map<string, FileEdit>();
    for (const edit of this.byRoot.get(root) ?? []) {
      if (session && edit.session !== session) continue;
      byPath.set(edit.path, { ...edit, before: (byPath.get(edit.path) ?? edit).before });
    }
    const changed = [...byPath.values()].filter(({ before, after }) => !sameVersion(before, after));
    return changed.sort((a, b) => (a.path < b.path ? -1 : 1));
  }

  forget(root: string): void {
    this.byRoot.delete(root);
  }
}
