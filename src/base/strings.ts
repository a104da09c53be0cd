/** Any text as one word of a shell. */
export function quote(text: string): string {
  return `'${text.replaceAll("'", "'\\''")}'`;
}

export function counted(count: number, noun: string): string {
  // The first use of a locale takes 10 ms, which most commands need not pay.
  return `${count < 1000 ? count : count.toLocaleString("en-US")} ${noun}${count === 1 ? "" : "s"}`;
}

export function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}

export function lastLines(text: string, count: number): string {
  return text.split("\n").slice(-count).join("\n");
}
