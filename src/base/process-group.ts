export function killGroup(leader: number | undefined, signal: NodeJS.Signals = "SIGKILL"): void {
  if (leader !== undefined) unlessGone(() => process.kill(-leader, signal));
}

/** Processes, descriptors and files come and go, also while they are read. */
export function unlessGone<T>(use: () => T): T | undefined {
  try {
    return use();
  } catch {
    return undefined;
  }
}
