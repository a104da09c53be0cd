import contextlib
import json
import re
import shlex
import tempfile
from pathlib import Path, PurePosixPath
from typing import Any

from harbor.agents.installed.gemini_cli import GeminiCli
from harbor.environments.base import BaseEnvironment
from harbor.models.agent.context import AgentContext
from harbor.models.trajectories import Trajectory

from ..agents import TOOLBOX_DIR, ToolboxAgent, with_subagents
from ..prompts import Launch, Variables

Settings = dict[str, Any]

COMMAND = "task-instruction"
# In a custom command, gemini-cli fills in !{...}, @{...} and {{args}}. Their brace is printed by the first of these.
TEMPLATE_BRACE = re.compile(r"(?<=[!@])\{|\{(?=\{args\}\})")
PRINT_BRACE = r"!{printf '\173'}"


class ToolboxGeminiCli(ToolboxAgent, GeminiCli):
    program = "gemini"
    # An image's own Node may be too old. The title is the name by which shims know the harness.
    interpreter = f"{TOOLBOX_DIR}/base/bin/node --title=gemini"
    capabilities = GeminiCli.capabilities.model_copy(update={"native_config": True})
    PRIVATE_NAMES = ("_build_settings_config", "_convert_gemini_to_atif", "_load_gemini_session")
    state_dir: PurePosixPath | None = None

    async def install(self, environment: BaseEnvironment) -> None:
        await super().install(environment)
        home = await self.exec_as_agent(environment, "echo ~")
        self.state_dir = PurePosixPath(home.stdout.splitlines()[-1], ".gemini/tmp")

    def late_logs(self) -> list[PurePosixPath]:
        return [self.state_dir] if self.state_dir else []

    def _build_settings_config(
        self, model: str | None = None, auth_type: str | None = None
    ) -> tuple[Settings | None, str | None]:
        harbors, alias = super()._build_settings_config(model, auth_type)
        given = self.config_source
        return merged(harbors or {}, given if isinstance(given, dict) else {}), alias

    def reading_stdin(self, prompt: str, command: str, env: Variables) -> Launch | None:
        before, found, after = command.partition(f"--prompt={shlex.quote(prompt)} 2>&1 </dev/null ")
        if not found:
            return None
        # In plain input, a leading / would run a command, and @word would attach any file with that word in its name.
        # The text of a custom command goes to the model as it is.
        save = f"mkdir -p ~/.gemini/commands && cat >~/.gemini/commands/{COMMAND}.toml"
        launch = f"{before} --output-format=stream-json --prompt=/{COMMAND} 2>&1 </dev/null {after}"
        template = TEMPLATE_BRACE.sub(lambda match: PRINT_BRACE, prompt)
        # A JSON string is a TOML string, but for this one character.
        literal = json.dumps(template, ensure_ascii=False).replace("\x7f", "\\u007f")
        return f"{save}; {launch}", env, f"prompt = {literal}\n"

    async def run(self, instruction: str, environment: BaseEnvironment, context: AgentContext) -> None:
        try:
            await super().run(instruction, environment, context)
        finally:
            # Harbor copies the main session alone. A subagent's is in a folder beside it.
            logs = shlex.quote(self.environment_logs_dir.as_posix())
            with contextlib.suppress(Exception):
                await self.exec_as_agent(environment, f"cd ~/.gemini && cp -rp --parents tmp/*/chats {logs}")

    def populate_context_post_run(self, context: AgentContext) -> None:
        # Harbor's own would also load LiteLLM, which takes seconds. The CLI prices the tokens.
        sessions = sorted(self.logs_dir.glob("tmp/*/chats/session-*.json*"))
        main = self.convert_session(sessions[-1]) if sessions else None
        if main is None:
            return
        children = sorted(sessions[-1].parent.glob(f"{main.session_id}/*.json*"))
        with_subagents(main, [self.convert_session(child) for child in children])
        (self.logs_dir / "trajectory.json").write_text(json.dumps(main.to_json_dict(), indent=2))
        if totals := main.final_metrics:
            context.n_input_tokens = totals.total_prompt_tokens
            context.n_cache_tokens = totals.total_cached_tokens
            context.n_output_tokens = totals.total_completion_tokens

    def convert_session(self, path: Path) -> Trajectory | None:
        with tempfile.NamedTemporaryFile("w", dir=self.logs_dir) as copy:
            # Harbor ends a line at these characters too, and drops the message that holds one.
            copy.write(
                re.sub("[\x85\u2028\u2029]", lambda match: f"\\u{ord(match[0]):04x}", path.read_text(errors="replace"))
            )
            copy.flush()
            session = self._load_gemini_session(Path(copy.name)) or {}
        # The tools' results are also there as a user's messages, which would become empty steps.
        messages = [each for each in session.get("messages", []) if not is_results(each)]
        return self._convert_gemini_to_atif({**session, "messages": messages})


def is_results(message: dict[str, Any]) -> bool:
    parts = message.get("content")
    return isinstance(parts, list) and any(isinstance(part, dict) and "functionResponse" in part for part in parts)


def merged(under: Settings, over: Settings) -> Settings:
    both = {key for key, value in over.items() if isinstance(value, dict) and isinstance(under.get(key), dict)}
    return {**under, **over, **{key: merged(under[key], over[key]) for key in both}}
