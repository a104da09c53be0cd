/** shell/node.sh hides some variables from our programs under this prefix. */
const HELD = /^CONNECTOR_EVALS_HELD_/;

/** The variables that this program was started with, for a process that it starts. */
export function callersEnv(): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(process.env).map(([key, value]) => [key.replace(HELD, ""), value]));
}
