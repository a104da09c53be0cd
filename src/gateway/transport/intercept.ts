import type { Duplex } from "node:stream";
import { TLSSocket } from "node:tls";
import { normalizeHost } from "../../base/hosts.ts";
import { CLIENT_HANDSHAKE } from "../observer/log.ts";
import { judge } from "../policy/rules.ts";
import type { TrialState } from "../trial-state.ts";

const TLS_HANDSHAKE = 0x16;

/** A connection whose requests the gateway reads. The host is unknown for plain HTTP at a redirected port. */
export interface Opened {
  socket: Duplex;
  host: string | undefined;
  secure: boolean;
}

/** Ends TLS, if the client speaks it, as `host` or else as the name that it asks for. */
export function intercept(
  trial: TrialState,
  socket: Duplex,
  to: { host?: string; port: number },
  serve: (opened: Opened) => void,
): void {
  socket.once("data", (first: Buffer) => {
    socket.pause().unshift(first);
    if (first[0] === TLS_HANDSHAKE) return void endTls(trial, socket, to, serve).catch(() => socket.destroy());
    serve({ socket, host: to.host, secure: false });
    socket.resume();
  });
  socket.once("end", () => socket.end());
  socket.resume();
}

async function endTls(
  trial: TrialState,
  socket: Duplex,
  { host: known, port }: { host?: string; port: number },
  serve: (opened: Opened) => void,
): Promise<void> {
  let host = known;
  const secured = new TLSSocket(socket, {
    isServer: true,
    ALPNProtocols: ["http/1.1"],
    secureContext: known === undefined ? undefined : await trial.authority.contextFor(known),
    SNICallback(name, done): void {
      host ??= normalizeHost(name);
      if (!judge(trial, { host, port }, null).intercepted) done(new Error("No app has this name."));
      else trial.authority.contextFor(host).then((context) => done(null, context), done);
    },
  });
  secured.on("error", ({ code }: NodeJS.ErrnoException) => {
    socket.destroy();
    if (host === undefined || !/ALERT.*(UNKNOWN_CA|CERTIFICATE)/.test(code ?? "")) return;
    const target = { host, port };
    const { event, end } = trial.log.start(trial.phase, target, CLIENT_HANDSHAKE, judge(trial, target, null));
    event.fault = "tls";
    end();
  });
  secured.once("secure", () => serve({ socket: secured, host, secure: true }));
}
