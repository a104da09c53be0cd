import { parse } from "unbash";
import { InputError } from "../base/errors.ts";

/** The words of one plain command, as a shell splits them. */
export function wordsOf(line: string, flag: string): string[] {
  const { commands, errors } = parse(`: ${line}`);
  const command = commands[0]?.command;
  if (errors?.length || commands.length !== 1 || command?.type !== "Command" || command.redirects.length > 0)
    throw new InputError(`${flag} takes the words of one command, with no pipe, redirection or open quote.`);
  return command.args.flatMap((word) => (word.type === "Word" ? [word.value] : []));
}
