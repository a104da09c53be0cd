"""Harbor's adapters, for harnesses that the toolbox has installed. They run as Harbor's own do."""

import json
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

from .subagents import Events, codex_threads, opencode_children, with_subagents

TOOLBOX_DIR = "/opt/connector-evals/toolbox"
MCP_WAIT_SECONDS = 60


class FromToolbox(BaseInstalledAgent):
    program: ClassVar[str]

    async def install(self, environment: BaseEnvironment) -> None:
        # The folder's name gives the version, which Harbor would start the harness to ask for.
        path = shlex.quote(f"{TOOLBOX_DIR}/{self.name()}-{self.version()}/bin/{self.program}")
        # An image may hold other versions too, and /usr/local/bin is ahead of them on PATH.
        link = f"[ -x {path} ] && mkdir -p /usr/local/bin && ln -sf {path} /usr/local/bin/"
        if (await environment.exec(command=link, user="root")).return_code != 0:
            await super().install(environment)  # type: ignore[safe-super]


class ToolboxClaudeCode(FromToolbox, ClaudeCode):
    program = "claude"


class ToolboxCodex(FromToolbox, Codex):
    program = "codex"

    def _build_effective_config(self, openai_base_url: str | None = None) -> dict[str, Any]:
        config: dict[str, Any] = super()._build_effective_config(openai_base_url)
        # Each server has a limit of its own, beside the wait for them all.
        for server in config.get("mcp_servers", {}).values():
            server.setdefault("startup_timeout_sec", MCP_WAIT_SECONDS)
        return config

    def convert_trajectory(self, logs_dir: Path) -> Trajectory | None:
        # Harbor converts the newest thread alone, which is a subagent's if there was one.
        threads = [self._convert_thread(events) for events in codex_threads(logs_dir / "sessions")]
        return with_subagents(threads[0], threads[1:]) if threads else None

    def _convert_thread(self, events: Events) -> Trajectory | None:
        with tempfile.TemporaryDirectory(dir=self.logs_dir) as folder:
            Path(folder, "rollout.jsonl").write_text("".join(f"{json.dumps(event)}\n" for event in events))
            return self._convert_events_to_trajectory(Path(folder))


class ToolboxOpenCode(FromToolbox, OpenCode):
    program = "opencode"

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
