import type { RequestFault } from "../record/evidence.ts";

const BY_CODE: Record<string, RequestFault> = {
  ENOTFOUND: "dns",
  EAI_AGAIN: "dns",
  ECONNREFUSED: "refused",
  EHOSTUNREACH: "refused",
  ENETUNREACH: "refused",
  ETIMEDOUT: "timeout",
};

/** Why the gateway answers a request itself. The message goes to the sandbox. */
export class GatewayFault extends Error {
  readonly fault: RequestFault;

  constructor(fault: RequestFault, message: string) {
    super(message);
    this.fault = fault;
  }

  get status(): number {
    return this.fault === "blocked" ? 403 : this.fault === "timeout" ? 504 : 502;
  }

  get body(): string {
    return `connector-evals: ${this.message}\n`;
  }
}

/** Only an error's code is passed on, since its message could quote a header. */
export function faultOf(error: unknown, host: string): GatewayFault {
  if (error instanceof GatewayFault) return error;
  const code = (error as NodeJS.ErrnoException).code ?? "no answer";
  return new GatewayFault(BY_CODE[code] ?? "reset", `${host} could not be reached (${code}).`);
}
