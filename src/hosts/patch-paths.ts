/** The files that a patch in both hosts' format touches, and those that it moves them to. */
export function patchPaths(patch: string): { sources: string[]; targets: string[] } {
  const after = (header: RegExp): string[] => [...patch.matchAll(header)].map(([, path = ""]) => path.trim());
  return {
    sources: after(/^\s*\*\*\* (?:Add|Update|Delete) File:(.+)$/gm),
    targets: after(/^\s*\*\*\* Move to:(.+)$/gm),
  };
}
