"""Subagents' work, which Harbor's trajectories of codex and opencode lack. Without it, delegating would look free."""

import contextlib
import json
import sqlite3
from pathlib import Path
from typing import Any

from harbor.models.trajectories import Trajectory

Events = list[dict[str, Any]]

TOTALS = ["total_prompt_tokens", "total_completion_tokens", "total_cached_tokens", "total_cost_usd"]
OPENCODE_EVENTS = {"step-start": "step_start", "step-finish": "step_finish", "tool": "tool_use"}
OPENCODE_PARTS = """
    WITH RECURSIVE child(id) AS (
        SELECT id FROM session WHERE parent_id = ?
        UNION SELECT session.id FROM session JOIN child ON parent_id = child.id
    )
    SELECT session_id, time_created, data FROM part
    WHERE session_id IN child AND time_created >= ? ORDER BY message_id, id
"""


def with_subagents(main: Trajectory | None, others: list[Trajectory | None]) -> Trajectory | None:
    children = [child for child in others if child is not None]
    if main is None or not children:
        return main
    for index, child in enumerate(children):
        child.trajectory_id = f"subagent-{index + 1}"
    main.subagent_trajectories = children
    metrics = [each.final_metrics for each in [main, *children] if each.final_metrics]
    for name in TOTALS if main.final_metrics else []:
        setattr(main.final_metrics, name, sum(getattr(each, name) or 0 for each in metrics) or None)
    return main


def codex_threads(sessions: Path) -> list[Events]:
    """The last session's main thread, and then its subagents', without the history that those inherit."""
    threads = [events for path in sorted(sessions.rglob("rollout-*.jsonl")) if (events := _read_lines(path))]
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


def opencode_children(database: Path, first_event: dict[str, Any]) -> list[Events]:
    """What `opencode run` would have printed for each session that was started under that of `first_event`."""
    sessions: dict[str, Events] = {}
    with contextlib.suppress(sqlite3.Error), contextlib.closing(sqlite3.connect(database)) as connection:
        since = (first_event.get("sessionID"), first_event.get("timestamp", 0))
        for session, timestamp, data in connection.execute(OPENCODE_PARTS, since):
            part = json.loads(data)
            kind = OPENCODE_EVENTS.get(part["type"], part["type"]) if session in sessions else "user"
            event = {"type": kind, "sessionID": session, "timestamp": timestamp, "part": part, "parts": [part]}
            sessions.setdefault(session, []).append(event)
    return list(sessions.values())


def _read_lines(path: Path) -> Events:
    events = []
    for line in path.read_bytes().splitlines():
        # A harness that was stopped leaves half a line.
        with contextlib.suppress(ValueError):
            events.append(json.loads(line))
    return events
