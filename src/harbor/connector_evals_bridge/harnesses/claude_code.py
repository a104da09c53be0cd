import json

from harbor.agents.installed.claude_code import ClaudeCode

from ..agents import ToolboxAgent
from ..prompts import Launch, Variables


class ToolboxClaudeCode(ToolboxAgent, ClaudeCode):
    program = "claude"
    PRIVATE_NAMES = ("_estimate_step_costs",)

    def reading_stdin(self, prompt: str, command: str, env: Variables) -> Launch | None:
        variable = next((name for name in env if name.startswith("CLAUDE_CODE_INSTRUCTION_")), None)
        if variable is None:
            return None
        flags = ""
        if prompt.lstrip().startswith("/"):
            # As plain input, this would run as one of claude-code's own commands. The SDK's `client_composed` also
            # prevents that, but leaves the lists of skills and tools out of the first request.
            flags = "--input-format=stream-json "
            message = {"role": "user", "content": prompt}
            prompt = json.dumps({"type": "user", "message": message, "text_not_typed": True}) + "\n"
        command = command.replace(f'printf "%s" "${variable.lower()}" | claude ', f"claude {flags}")
        return command, {**env, variable: ""}, prompt

    def skip_pricing(self) -> None:
        # Harbor would load LiteLLM, which takes seconds. The CLI prices the tokens.
        vars(self).update(_estimate_step_costs=lambda steps: None)
