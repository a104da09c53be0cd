import { lstatSync, readdirSync, readFileSync, type Stats } from "node:fs";
import { unlessGone } from "../../base/process-group.ts";
import { LIB_DIR, TRIAL_DIR } from "../layout.ts";

export interface Change {
  path: string;
  stats: Stats;
  /** A folder's children. */
  names: string[];
}

/** What every sandbox is given anew, and what only the verifier may fill. */
const NEVER_COPIED = [
  TRIAL_DIR,
  LIB_DIR,
  "/tests",
  "/logs/verifier",
  "/.dockerenv",
  "/etc/hostname",
  "/etc/resolv.conf",
];
const KERNEL = /^\/(proc|sys|dev(?!\/shm(\/|$)))(\/|$)/;

/** How each changed path looked at the last mark. */
let marked = new Map<string, string>();

/** What differs from the last mark, or else from the sandbox's start. No link is followed, and no file opened. */
export function changes(skip?: RegExp): Change[] {
  return changesSinceStart(skip).filter(({ path, stats }) => marked.get(path) !== stamp(stats));
}

export function markFiles(): void {
  marked = new Map(changesSinceStart().map(({ path, stats }) => [path, stamp(stats)]));
}

/** No process can set a file's ctime, and every change moves it. */
function stamp({ ino, ctimeMs, size, nlink }: Stats): string {
  return `${ino} ${ctimeMs} ${size} ${nlink}`;
}

function changesSinceStart(skip?: RegExp): Change[] {
  const mounts = readMounts();
  // An overlay copies every folder above a change, which renews their ctime. So an image's other folders need no walk.
  const created = mounts.get("/")?.type === "overlay" ? unlessGone(() => lstatSync("/.dockerenv").ctimeMs) : undefined;
  const since = created ?? performance.timeOrigin;
  const found: Change[] = [];
  const visit = (path: string, onOverlay: boolean): void => {
    if (NEVER_COPIED.includes(path) || KERNEL.test(path) || skip?.test(path)) return;
    const stats = unlessGone(() => lstatSync(path));
    if (stats === undefined || (onOverlay && stats.ctimeMs < since)) return;
    const names = (stats.isDirectory() && unlessGone(() => readdirSync(path))) || [];
    if (stats.ctimeMs >= since) found.push({ path, stats, names });
    for (const name of names) {
      const child = `${path === "/" ? "" : path}/${name}`;
      if (!mounts.has(child)) visit(child, onOverlay);
    }
  };
  for (const path of [...mounts.keys()].sort()) {
    if (mounts.get(path)?.writable) visit(path, path === "/" && created !== undefined);
  }
  return found;
}

/** By mount point. Of several at one, the last hides the others. */
function readMounts(): Map<string, { type: string; writable: boolean }> {
  const rows = readFileSync("/proc/self/mounts", "utf8").trim().split("\n");
  return new Map(
    rows.map((row) => {
      const [, escaped = "", type = "", options = ""] = row.split(" ");
      const path = escaped.replace(/\\(\d{3})/g, (_, octal) => String.fromCharCode(Number.parseInt(octal, 8)));
      return [path, { type, writable: options.startsWith("rw") }];
    }),
  );
}
