/** The shell line that takes up a parked job in its conversation. */
export const continueCommand = (session: string): string =>
  `opencode run --agent orchestrator --session ${session} "go on"`;
