import { CA_BUNDLE_FILE, CA_FILE, PROXY_PORT } from "../guest/layout.ts";

const PROXY = `http://127.0.0.1:${PROXY_PORT}`;
/** The sandbox's own servers. A port for a server on the user's machine is redirected to the gateway. */
const DIRECT = "localhost,127.0.0.1,::1";
const BUNDLE_VARIABLES = [
  "SSL_CERT_FILE",
  "REQUESTS_CA_BUNDLE",
  "CURL_CA_BUNDLE",
  "GIT_SSL_CAINFO",
  "PIP_CERT",
  "AWS_CA_BUNDLE",
  "CARGO_HTTP_CAINFO",
  "GRPC_DEFAULT_SSL_ROOTS_FILE_PATH",
];

/** What makes the clients in a sandbox use the gateway and trust it. */
export const CLIENT_ENV: Record<string, string> = {
  HTTP_PROXY: PROXY,
  http_proxy: PROXY,
  HTTPS_PROXY: PROXY,
  https_proxy: PROXY,
  NO_PROXY: DIRECT,
  no_proxy: DIRECT,
  NODE_USE_ENV_PROXY: "1",
  // Node 22 warns about the variable above. A flag in NODE_OPTIONS would stop an older Node from starting.
  NODE_NO_WARNINGS: "1",
  NODE_EXTRA_CA_CERTS: CA_FILE,
  DENO_CERT: CA_FILE,
  ...Object.fromEntries(BUNDLE_VARIABLES.map((name) => [name, CA_BUNDLE_FILE])),
};
