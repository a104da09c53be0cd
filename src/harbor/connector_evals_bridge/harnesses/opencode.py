import contextlib
import json
import shlex
import sqlite3
from pathlib import Path
from typing import Any

from harbor.agents.installed.opencode import OpenCode
from harbor.environments.base import BaseEnvironment
from harbor.models.trajectories import Trajectory

from ..agents import Events, ToolboxAgent, with_subagents
from . import SERVER_START_SECONDS

DEFAULT_CALL_MS = 60_000
EVENT_OF_PART = {"step-start": "step_start", "step-finish": "step_finish", "tool": "tool_use"}
CHILD_PARTS = """
    WITH RECURSIVE child(id) AS (
        SELECT id FROM session WHERE parent_id = ?
        UNION SELECT session.id FROM session JOIN child ON parent_id = child.id
    )
    SELECT session_id, time_created, data FROM part
    WHERE session_id IN child AND time_created >= ? ORDER BY message_id, id
"""


class ToolboxOpenCode(ToolboxAgent, OpenCode):
    program = "opencode"
    PRIVATE_NAMES = ("_build_register_config_command", "_convert_events_to_trajectory", "_opencode_config")

    def _build_register_config_command(self) -> str | None:
        # A server's `timeout` limits both its start and each call, and replaces the user's own limit on calls.
        config = self._opencode_config
        given = config.get("mcp", {})
        start_ms = SERVER_START_SECONDS * 1000
        users_ms = config.get("experimental", {}).get("mcp_timeout")
        if "timeout" not in given and (users_ms is None or users_ms >= start_ms):
            timeout = max(start_ms, users_ms or DEFAULT_CALL_MS)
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
        children = read_children(database, events[0]) if events and database.is_file() else []
        return with_subagents(convert(events), [convert(child) for child in children])


def read_children(database: Path, first_event: dict[str, Any]) -> list[Events]:
    """What `opencode run` would have printed for each session that was started under that of `first_event`."""
    sessions: dict[str, Events] = {}
    with contextlib.suppress(sqlite3.Error), contextlib.closing(sqlite3.connect(database)) as connection:
        since = (first_event.get("sessionID"), first_event.get("timestamp", 0))
        for session, timestamp, data in connection.execute(CHILD_PARTS, since):
            part = json.loads(data)
            kind = EVENT_OF_PART.get(part["type"], part["type"]) if session in sessions else "user"
            event = {"type": kind, "sessionID": session, "timestamp": timestamp, "part": part, "parts": [part]}
            sessions.setdefault(session, []).append(event)
    return list(sessions.values())
