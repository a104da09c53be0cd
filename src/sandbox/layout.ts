// Where things are inside a sandbox. The host and the programs in the sandbox both read this file.

export const ROOT = "/opt/connector-evals";
/** One folder for each layer of the toolbox, with its commands in `bin/`. */
export const TOOLBOX_DIR = `${ROOT}/toolbox`;
/** Our own programs. */
export const RUNTIME_DIR = `${ROOT}/runtime`;
/** What differs from trial to trial. */
export const TRIAL_DIR = `${ROOT}/trial`;
/** Each app's `lib/` folder, under the app's name. An agent never sees it. */
export const LIB_DIR = `${ROOT}/lib`;
/** First on PATH: wrappers, shims and hand-written commands. */
export const BIN_DIR = "/usr/local/bin";
export const WORKDIR = "/app";

/** The gateway's certificate, and the system's together with it. */
export const CA_FILE = `${TRIAL_DIR}/ca.pem`;
export const CA_BUNDLE_FILE = `${TRIAL_DIR}/ca-bundle.pem`;
/** Taps and shims append a line of JSON for each event. */
export const CALLS_FILE = `${TRIAL_DIR}/calls.jsonl`;
/** Exists while the agent works. */
export const AGENT_PHASE_FILE = `${TRIAL_DIR}/agent-phase`;
export const MCP_CONFIG_FILE = `${TRIAL_DIR}/mcp.json`;

export const PROXY_PORT = 31_280;
/** A tap or shim lists its apps here, separated by commas, for the process that it starts. */
export const VIA_VARIABLE = "CONNECTOR_EVALS_VIA";
