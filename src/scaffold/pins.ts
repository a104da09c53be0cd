import { execa } from "execa";
import { InputError } from "../base/errors.ts";

const MANAGERS = {
  npm: {
    unpinned: /^(?<name>@?\w[\w./-]*)(@latest)?$/,
    ask: (name: string): string[] => ["npm", "view", name, "version"],
    separator: "@",
  },
  pip: {
    unpinned: /^(?<name>\w[\w.-]*)$/,
    ask: (name: string): string[] => ["python3", "-m", "pip", "index", "versions", name],
    separator: "==",
  },
};

/** Pins a package that has no version to its latest, so that the study can be repeated. */
export async function pinned(manager: keyof typeof MANAGERS, spec: string): Promise<string> {
  const { unpinned, ask, separator } = MANAGERS[manager];
  const name = unpinned.exec(spec)?.groups?.name;
  if (name === undefined) return spec;
  const [program = "", ...args] = ask(name);
  const { stdout } = await execa(program, args, { reject: false, timeout: 60_000, stdin: "ignore" });
  // npm prints "1.2.3", and pip "name (1.2.3)".
  const version = /^(?:\S+ \()?(\d[^\s)]*)/.exec(stdout ?? "")?.[1];
  if (version === undefined) {
    const fix = `Correct its name, or give its version, as in --${manager} ${name}${separator}1.0.0.`;
    throw new InputError(`${manager} cannot find the package "${name}". ${fix}`);
  }
  return `${name}${separator}${version}`;
}
