import { appendFileSync } from "node:fs";
import { connect } from "node:net";
import type { CallEvent } from "../../record/evidence.ts";
import { CALLS_FILE, CALLS_PORT, LOOPBACK } from "../layout.ts";

/** Gives the function that sends an event to the daemon. A cloud sandbox has none, and there it goes to a file. */
export function openEvents(): (event: CallEvent) => void {
  const daemon = connect({ host: LOOPBACK, port: CALLS_PORT, noDelay: true }).on("error", () => {});
  daemon.unref();
  return (event) => {
    const line = `${JSON.stringify(event)}\n`;
    if (daemon.destroyed) appendToFile(line);
    else daemon.write(line, (error) => error && appendToFile(line));
  };
}

function appendToFile(line: string): void {
  try {
    appendFileSync(CALLS_FILE, line);
  } catch (error) {
    console.error(`connector-evals: a call was not recorded: ${error}`);
  }
}
