import type { IncomingMessage } from "node:http";
import { isLoopback } from "../../base/addresses.ts";
import { hostOfUrl } from "../../base/hosts.ts";
import { formsOf, toBytes } from "../../secrets/forms.ts";
import { isCredentialHeader } from "../../secrets/names.ts";
import { mask } from "../../secrets/redactor.ts";
import { createReplacer, type Replacer, type Search } from "../../secrets/replacer.ts";
import { placeholderFor } from "../../secrets/shape.ts";
import { localServers } from "../client-setup.ts";
import { covers, hasAgentLimits, hostsOf, judgeTarget, type PolicyContext } from "../policy/rules.ts";
import type { ModelKey, RequestTarget, Target, TrialSpec } from "../spec.ts";
import { swap } from "./swap.ts";

/** Harnesses tell one kind of key from another by its start. */
const KIND = /^(sk-(ant-[a-z]+\d+-|or-v\d-|proj-|svcacct-)?|AIza|xai-|gsk_|nvapi-|.)/s;

export interface ModelKeys {
  /**
   * What puts placeholders in place of the keys, in whatever is on its way into a sandbox. It leaves the key of a
   * server that is reached without the gateway: one of `sidecars`, or one in the sandbox itself.
   */
  hide(sidecars: string[]): Replacer | undefined;
  /** Takes the keys out of an answer. */
  filter: Replacer;
  /** Puts the real keys into a request, where they may go. Returns whether any went in. */
  authorize(
    request: Pick<IncomingMessage, "headers" | "method" | "url">,
    to: RequestTarget,
    context: PolicyContext,
  ): boolean;
}

/**
 * Keys are found by their values, since each of Harbor's agents has its own way to hand one over, and those that run
 * in Harbor's process need the real one.
 */
export function createModelKeys(spec: TrialSpec): ModelKeys {
  const keys = spec.models?.keys ?? [];
  const placeholders = new Map(keys.map(({ value }) => [value, standInFor(value)]));
  const forms = new Map(
    [...placeholders].flatMap(([value, placeholder]) => {
      const standIns = formsOf(placeholder);
      // Where two forms are the same text, the first decides.
      return formsOf(value)
        .map((form, index): [string, string] => [form, standIns[index] ?? ""])
        .reverse();
    }),
  );
  const searchOf = (some: ModelKey[]): Search => ({
    literals: some.flatMap(({ value }) => formsOf(value)),
    prefixes: [],
  });
  return {
    hide(sidecars) {
      const isDirect = ({ host, port }: Target): boolean =>
        sidecars.includes(host) || (isLoopback(host) && !localServers(spec).some((server) => server.port === port));
      const guarded = keys.filter(({ urls }) => !urls.map(hostOfUrl).some(isDirect));
      if (guarded.length === 0) return undefined;
      return createReplacer(searchOf(guarded), (match) => forms.get(match) ?? mask(match));
    },
    filter: createReplacer(searchOf(keys), mask),
    authorize(request, to, context) {
      const { headers, method, url = "" } = request;
      let swapped = false;
      // TRACE exists to echo the request.
      for (const { value } of keys.filter((key) => method !== "TRACE" && mayReceive(key, to, context))) {
        const placeholder = placeholders.get(value) ?? value;
        for (const [name, given] of Object.entries(headers)) {
          if (typeof given !== "string" || !isCredentialHeader(name)) continue;
          headers[name] = swap(given, placeholder, toBytes(value));
          swapped ||= headers[name] !== given;
        }
        // Gemini also takes its key as a parameter.
        request.url = request.url?.replace(/(?<=[?&]key=)[^&]+/, (given) =>
          given === encodeURIComponent(placeholder) ? encodeURIComponent(value) : given,
        );
      }
      return swapped || request.url !== url;
    },
  };
}

/** Its first and last characters stay, since in Base64 they share a letter with the text around the key. */
function standInFor(value: string): string {
  return placeholderFor(value.slice(0, -1), [KIND.exec(value)?.[0] ?? ""]) + value.slice(-1);
}

function mayReceive({ urls, forAgent }: ModelKey, to: RequestTarget, context: PolicyContext): boolean {
  if (!forAgent && hasAgentLimits(context.phase)) return false;
  // Anyone on the way can read plain HTTP, so it takes an address that the user wrote that way.
  const isSafe = to.secure || judgeTarget(context, to, null).route !== undefined;
  return covers(hostsOf(urls.filter((url) => isSafe || /^http:/i.test(url))), to);
}
