/** Harbor's providers that need a pip extra of their own name. */
const WITH_EXTRA: string[] = [
  ...["beam", "blaxel", "cwsandbox", "daytona", "e2b", "ec2", "gke", "hf-sandbox", "hyperbrowser", "islo", "kernel"],
  ...["langsmith", "modal", "mosaic", "novita", "opensandbox", "prime", "runloop", "runta", "sail", "sbx", "skypilot"],
  ...["smol", "tensorlake", "use-computer", "vercel"],
];
const WITHOUT_EXTRA: string[] = ["ack", "apple-container", "kata", "openshift", "podman", "singularity"];

/** Each of Harbor's providers but Docker, with its pip extra. */
export const PROVIDER_EXTRAS: Map<string, string | undefined> = new Map([
  ...WITH_EXTRA.map((name) => [name, name] as const),
  ...WITHOUT_EXTRA.map((name) => [name, undefined] as const),
  ["cua-cloud", "cua"],
]);

/** A provider needs one of its variables. That is known before its SDK is installed; Harbor then checks them all. */
export const PROVIDER_KEYS: Map<string, string[]> = new Map([
  ["daytona", ["DAYTONA_API_KEY", "DAYTONA_JWT_TOKEN"]],
  ["e2b", ["E2B_API_KEY"]],
  ["tensorlake", ["TENSORLAKE_API_KEY"]],
]);

/** What `--env` takes beside the providers. */
export const OWN_SANDBOXES: string[] = ["auto", "local", "docker"];

/** Whether Harbor runs this kind of sandbox, out of the gateway's reach. */
export function isCloud(type: string): boolean {
  return !OWN_SANDBOXES.includes(type);
}

/** What to add to the message of a probe that failed, or a script that stalled. */
export function stallAdvice(type: string): string | undefined {
  return /daytona/i.test(type)
    ? "If it stalled or got an empty reply, the likely cause is Daytona's allowlist: its lower tiers reach only the hosts that Daytona lists. Use a higher tier, or another provider."
    : undefined;
}
