"""Harbor's adapters, for harnesses that the toolbox has installed. They run as Harbor's own do."""

import json
import os
import shlex
import tempfile
from pathlib import Path
from typing import Any, ClassVar

from harbor.agents.installed.base import BaseInstalledAgent
from harbor.agents.installed.claude_code import ClaudeCode
from harbor.agents.installed.codex import Codex
from harbor.agents.installed.opencode import OpenCode
from harbor.environments.base import BaseEnvironment
from harbor.models.trajectories import Trajectory

from .prompts import PromptByStdin, Variables, replace_argument
from .subagents import Events, codex_threads, opencode_children, with_subagents

TOOLBOX_DIR = "/opt/connector-evals/toolbox"
SERVER_START_SECONDS = int(os.environ["CONNECTOR_EVALS_SERVER_START_SECONDS"])
OPENCODE_CALL_MS = 60_000


class FromToolbox(BaseInstalledAgent):
    program: ClassVar[str]

    async def install(self, environment: BaseEnvironment) -> None:
        # The folder's name gives the version, which Harbor would start the harness to ask for.
        path = shlex.quote(f"{TOOLBOX_DIR}/{self.name()}-{self.version()}/bin/{self.program}")
        # An image may hold other versions too, and /usr/local/bin is ahead of them on PATH.
        link = f"[ -x {path} ] && mkdir -p /usr/local/bin && ln -sf {path} /usr/local/bin/"
        if (await environment.exec(command=link, user="root")).return_code != 0:
            await super().install(environment)  # type: ignore[safe-super]


class ToolboxClaudeCode(FromToolbox, PromptByStdin, ClaudeCode):
    program = "claude"

    def _reading_stdin(self, prompt: str, command: str, env: Variables) -> tuple[str, Variables, str] | None:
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


class ToolboxCodex(FromToolbox, PromptByStdin, Codex):
    program = "codex"

    def _reading_stdin(self, prompt: str, command: str, env: Variables) -> tuple[str, Variables, str] | None:
        changed = replace_argument(command, prompt, "-- -")
        return (changed, env, prompt) if changed else None

    def _build_effective_config(self, openai_base_url: str | None = None) -> dict[str, Any]:
        config: dict[str, Any] = super()._build_effective_config(openai_base_url)
        # Each server has a limit of its own, beside the wait for them all.
        for server in config.get("mcp_servers", {}).values():
            server.setdefault("startup_timeout_sec", SERVER_START_SECONDS)
        if self._resolve_auth_json_path():
            # A ChatGPT login would bring the account's own connectors into every arm.
            config.setdefault("features", {}).setdefault("apps", False)
        return config

    def convert_trajectory(self, logs_dir: Path) -> Trajectory | None:
        # Harbor converts the newest thread alone, which is a subagent's if there was one.
        threads = [self._convert_thread(events) for events in codex_threads(logs_dir / "sessions")]
        return with_subagents(threads[0], threads[1:]) if threads else None

    def _convert_thread(self, events: Events) -> Trajectory | None:
        with tempfile.TemporaryDirectory(dir=self.logs_dir) as folder:
            Path(folder, "rollout.jsonl").write_text("".join(f"{json.dumps(event)}\n" for event in events))
            return self._convert_events_to_trajectory(Path(folder))


class ToolboxOpenCode(FromToolbox, PromptByStdin, OpenCode):
    program = "opencode"

    def _reading_stdin(self, prompt: str, command: str, env: Variables) -> tuple[str, Variables, str] | None:
        changed = replace_argument(command, prompt, "")
        return (changed, env, prompt) if changed else None

    def _build_register_config_command(self) -> str | None:
        # A server's `timeout` limits both its start and each call, and replaces the user's own limit on calls.
        config = self._opencode_config
        given = config.get("mcp", {})
        start_ms = SERVER_START_SECONDS * 1000
        users_ms = config.get("experimental", {}).get("mcp_timeout")
        if "timeout" not in given and (users_ms is None or users_ms >= start_ms):
            timeout = max(start_ms, users_ms or OPENCODE_CALL_MS)
            names = [server.name for server in self.mcp_servers] + [name for name in given if "type" in given[name]]
            servers = {name: {"timeout": timeout, **given.get(name, {})} for name in names}
            self._opencode_config = {**config, "mcp": {**given, **servers}}
        return super()._build_register_config_command()

    async def install(self, environment: BaseEnvironment) -> None:
        await super().install(environment)
        # Unless this folder looks installed, opencode downloads its plugin kit into it at every start.
        lock = shlex.quote(json.dumps({"packages": {"": {"dependencies": {"@opencode-ai/plugin": "*"}}}}))
        seed = f"cd ~/.config/opencode && {{ [ -e package-lock.json ] || echo {lock} > package-lock.json; }}"
        await self.exec_as_agent(environment, f"mkdir -p ~/.config/opencode/node_modules && {seed}")

    def _convert_events_to_trajectory(self, events: Events) -> Trajectory | None:
        convert = super()._convert_events_to_trajectory
        database = self.logs_dir / "opencode/xdg-data/opencode/opencode.db"
        children = opencode_children(database, events[0]) if events and database.is_file() else []
        return with_subagents(convert(events), [convert(child) for child in children])
