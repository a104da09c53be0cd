import { STRING_LITERAL, unquote } from "../base/literals.ts";
import type { ToolCall } from "./logs/log.ts";

const COMMAND = new RegExp(String.raw`\b(?:cmd|command)["']?\s*[:=]\s*(${STRING_LITERAL})`);
const FIRST_STRING = new RegExp(STRING_LITERAL);
const BUILT_IN =
  /^(exec|wait|write_stdin|update_plan|view_image|tool_search|request_\w+|send_input|send_message|followup_task|list_agent_models|\w+_agents?|\w+_mcp_resource\w*)$/;

/** The `tools.name(...)` calls written in the JavaScript of one of codex's `exec` calls. A loop counts once. */
export function callsInScript({ input, output, failed }: ToolCall): ToolCall[] {
  const [, ...pieces] = String(input.input ?? input.code ?? "").split(/\btools\.(?=\w+\()/);
  return pieces.map((piece, index) => {
    const name = piece.slice(0, piece.indexOf("("));
    const literal = name === "apply_patch" ? piece.match(FIRST_STRING)?.[0] : piece.match(COMMAND)?.[1];
    const argument = literal === undefined ? piece.slice(name.length) : unquote(literal);
    return {
      name,
      input: name === "apply_patch" || literal === undefined ? { input: argument } : { command: argument },
      // The script has one output, which must not be counted for each of its calls.
      output: index === 0 ? output : "",
      failed: failed || output.startsWith("Script failed"),
    };
  });
}

export function isCodexBuiltIn(tool: string): boolean {
  return BUILT_IN.test(tool);
}
