/** The end of a program's output, to follow a sentence about its failure. Lines are never cut, lest a secret be. */
export function lastWords(output: string): string {
  const lines = output.split("\n").filter((line) => line.trim() !== "" && line.length <= 2000);
  return lines.length === 0
    ? ""
    : ` It said: ${lines
        .slice(-4)
        .map((line) => line.trim())
        .join(" | ")}`;
}
