import { messageOf, oneLine } from "../base/text.ts";
import { loadSettings } from "../config/settings/load.ts";
import { agentTree, involvesSquad } from "../present/agents.ts";
import { jobView } from "../present/jobs.ts";
import { openProject } from "../runner/project.ts";
import { hideSecrets } from "../store/secrets.ts";
import { type Line, sidebarLines } from "./lines.ts";

/** Returns what reads one conversation from disk. While nothing changes, a call only looks at a few files' times. */
export function readerOf(folder: string, root: string): () => Line[] {
  const { dirs, jobs, roster } = openProject(folder);
  loadSettings(dirs);
  const read = (): Line[] => {
    const rows = roster.rows(root);
    if (!involvesSquad(rows)) return [];
    const file = jobs.lastOf(root);
    return sidebarLines(file && jobView(jobs.load(file)), agentTree(rows));
  };
  return () => {
    try {
      return read().map((line) => ({ ...line, text: hideSecrets(dirs, line.text) }));
    } catch (error) {
      return [{ text: `Squad: ${oneLine(messageOf(error), 200)}`, tone: "bad", wraps: true }];
    }
  };
}
