"""Harbor's adapters, for harnesses that the toolbox has installed. They run as Harbor's own do."""

import shlex
from typing import Any, ClassVar

from harbor.agents.installed.base import BaseInstalledAgent
from harbor.agents.installed.claude_code import ClaudeCode
from harbor.agents.installed.codex import Codex
from harbor.agents.installed.opencode import OpenCode
from harbor.environments.base import BaseEnvironment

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
            await super().install(environment)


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


class ToolboxOpenCode(FromToolbox, OpenCode):
    program = "opencode"
