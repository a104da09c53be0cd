import contextlib
import json
import tempfile
from pathlib import Path, PurePosixPath
from typing import Any

from harbor.agents.installed.codex import Codex
from harbor.models.trajectories import Trajectory

from ..agents import Events, ToolboxAgent, with_subagents
from . import SERVER_START_SECONDS


class ToolboxCodex(ToolboxAgent, Codex):
    program = "codex"
    stdin_argument = "-- -"
    PRIVATE_NAMES = (
        "_REMOTE_CODEX_HOME",
        "_build_effective_config",
        "_convert_events_to_trajectory",
        "_resolve_auth_json_path",
    )

    def late_logs(self) -> list[PurePosixPath]:
        return [self._REMOTE_CODEX_HOME / "sessions"]

    def _build_effective_config(self, openai_base_url: str | None = None) -> dict[str, Any]:
        config: dict[str, Any] = super()._build_effective_config(openai_base_url)
        # Each server has a limit of its own, beside the wait for them all.
        for server in config.get("mcp_servers", {}).values():
            server.setdefault("startup_timeout_sec", SERVER_START_SECONDS)
        if self._resolve_auth_json_path():
            # A ChatGPT login would bring the account's own connectors into every arm.
            config.setdefault("features", {}).setdefault("apps", False)
            # It would also compress its requests with zstd, which the gateway cannot read under Node 20.
            config["features"].setdefault("enable_request_compression", False)
        return config

    def convert_trajectory(self, logs_dir: Path) -> Trajectory | None:
        # Harbor converts the newest thread alone, which is a subagent's if there was one.
        threads = [self.convert_thread(events) for events in read_threads(logs_dir / "sessions")]
        return with_subagents(threads[0], threads[1:]) if threads else None

    def convert_thread(self, events: Events) -> Trajectory | None:
        with tempfile.TemporaryDirectory(dir=self.logs_dir) as folder:
            Path(folder, "rollout.jsonl").write_text("".join(f"{json.dumps(event)}\n" for event in events))
            return self._convert_events_to_trajectory(Path(folder))


def read_threads(sessions: Path) -> list[Events]:
    """The last session's main thread, and then its subagents', without the history that those inherit."""
    threads = [events for path in sorted(sessions.rglob("rollout-*.jsonl")) if (events := read_events(path))]
    metas = [events[0].get("payload", {}) for events in threads]
    mains = [index for index, meta in enumerate(metas) if "parent_thread_id" not in meta]
    if not mains:
        return []
    children = []
    for events, meta in zip(threads, metas, strict=True):
        if "parent_thread_id" in meta and meta.get("session_id") == metas[mains[-1]].get("id"):
            start = meta.get("subagent_history_start_ordinal") or 0
            children.append([events[0], *(event for event in events[1:] if event.get("ordinal", start) >= start)])
    return [threads[mains[-1]], *children]


def read_events(path: Path) -> Events:
    events = []
    for line in path.read_bytes().splitlines():
        # A harness that was stopped leaves half a line.
        with contextlib.suppress(ValueError):
            events.append(json.loads(line))
    return events
