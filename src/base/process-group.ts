export function killGroup(leader: number | undefined, signal: NodeJS.Signals = "SIGKILL"): void {
  try {
    if (leader !== undefined) process.kill(-leader, signal);
  } catch {
    // Nothing is left of it.
  }
}
