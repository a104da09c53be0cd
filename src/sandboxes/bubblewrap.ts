import { spawn } from "node:child_process";
import { writeFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { Duplex } from "node:stream";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";
import { InputError } from "../base/errors.ts";
import { unlessGone } from "../base/process-group.ts";
import type { Limits } from "../plan/limits.ts";
import { installLayer, type Say } from "../toolbox/install.ts";
import { packagesLayer } from "../toolbox/layers.ts";
import type { DaemonProcess } from "./channel.ts";
import { pinToCores } from "./cores.ts";
import { systemMounts } from "./mounts.ts";
import { hasSeccompFilter, seccompFilter } from "./seccomp.ts";

/** Root in a user namespace, in a process tree that dies with this process. */
export const AS_ROOT: string[] = ["--unshare-user", "--uid", "0", "--gid", "0", "--unshare-pid", "--die-with-parent"];

const CONFINED: string[] = [
  ...AS_ROOT,
  ...["--unshare-net", "--unshare-ipc", "--unshare-uts", "--unshare-cgroup-try", "--hostname", "sandbox"],
  ...["--new-session", "--cap-drop", "ALL"],
  ...["CAP_NET_BIND_SERVICE", "CAP_DAC_OVERRIDE", "CAP_FOWNER"].flatMap((name) => ["--cap-add", name]),
];

/** Installs Bubblewrap and proves that it may work here. Gives the program's path. */
export async function installBubblewrap(say: Say): Promise<string> {
  if (process.platform !== "linux" || !hasSeccompFilter()) {
    throw new InputError("The local sandbox needs Linux on x86-64 or Arm64. Start Docker and use --env docker.");
  }
  const bwrap = join(await installLayer(packagesLayer("bubblewrap", { conda: ["bubblewrap=0.11"] }), say), "bin/bwrap");
  const trial = await execa(bwrap, [...CONFINED, ...systemMounts([]), "/bin/sh", "-c", ":"], { reject: false });
  if (!trial.failed) return bwrap;
  throw new InputError(
    [
      `This machine forbids the namespaces that the local sandbox needs (${trial.stderr || trial.shortMessage}).`,
      "Use --env docker, or allow them:",
      "  Ubuntu 23.10 and later: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0",
      "  Other systems:          sudo sysctl user.max_user_namespaces=15000 kernel.unprivileged_userns_clone=1",
      "  Inside a container:     start it with --privileged",
    ].join("\n"),
  );
}

interface Confined {
  child: DaemonProcess;
  /** The host's id of the first process inside. */
  init: Promise<number>;
  /** Resolves when the last process inside has gone, which is a little after `child` has. */
  emptied(): Promise<void>;
}

export function spawnConfined(
  bwrap: string,
  options: string[],
  command: string[],
  { cpus, role }: Partial<Limits> = {},
): Confined {
  // The options go through a pipe, since the sandbox can read this command line. In a session of its own, the
  // sandbox does not get the terminal's Ctrl-C, and is still there for teardowns.
  const child = spawn(bwrap, ["--args", "3", "--seccomp", "4", "--info-fd", "5", ...command], {
    argv0: "bwrap",
    env: {},
    detached: true,
    stdio: Array(6).fill("pipe"),
  }) as DaemonProcess;
  // If Bubblewrap fails before it reads these, its exit says why.
  const pipe = (fd: number): Duplex => (child.stdio[fd] as Duplex).on("error", () => {});
  const args = pipe(3).resume();
  const begin = (): void => void args.end(`${[...CONFINED, ...options].join("\0")}\0`);
  // Bubblewrap starts nothing before it has its options, so all inherit what is set here. If the machine runs out of
  // memory, the kernel then ends a sandbox's process before any of the user's.
  unlessGone(() => writeFileSync(`/proc/${child.pid}/oom_score_adj`, "1000"));
  if (cpus) pinToCores(child, cpus, role).then(begin, (error) => args.destroy() && child.emit("error", error));
  else begin();
  pipe(4)
    .resume()
    .end(seccompFilter(Boolean(cpus)));
  const init = text(pipe(5))
    .catch(() => "")
    .then((info) => Number(info.match(/"child-pid": (\d+)/)?.[1]));
  return {
    child,
    init,
    async emptied() {
      // The kernel lets a namespace's first process finish dying only after all the others.
      const pid = await init;
      while (/^State:\s+[^ZX\s]/m.test(await readFile(`/proc/${pid}/status`, "utf8").catch(() => ""))) await sleep(2);
    },
  };
}
