export function killGroup(leader: number | undefined, signal: NodeJS.Signals = "SIGKILL"): void {
  if (leader !== undefined) unlessGone(() => process.kill(-leader, signal));
}

/** Processes and their descriptors come and go, also while /proc is read. */
export function unlessGone<T>(use: () => T): T | undefined {
  try {
    return use();
  } catch {
    return undefined;
  }
}
