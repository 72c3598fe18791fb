export const continueCommand = (session: string): string =>
  `opencode run --agent orchestrator --session ${session} "go on"`;
