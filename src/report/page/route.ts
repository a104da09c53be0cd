// The open trials are in the address, so that a link to them can be shared and "back" closes them.

export function linkTo(...trials: number[]): string {
  return `#trial=${trials.join(",")}`;
}

export function linkedTrials(): number[] {
  const [, indexes] = /^#trial=(\d+(?:,\d+)?)$/.exec(location.hash) ?? [];
  return indexes?.split(",").map(Number) ?? [];
}
