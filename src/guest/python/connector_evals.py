"""What tasks' checks and scripts share."""

import json
import os
import urllib.request
from pathlib import Path
from typing import Any

TIMEOUT_SEC = 30


def answer(path: str | Path) -> str:
    """The text that the agent left in this file, stripped. A missing file raises, which fails the trial."""
    return Path(path).read_text(encoding="utf-8").strip()


def final_message() -> str:
    """The agent's last message, or all that the solution printed. It is empty if there was none."""
    return Path(os.environ["CONNECTOR_EVALS_FINAL_MESSAGE_FILE"]).read_text(encoding="utf-8")


def calls() -> list[dict[str, Any]]:
    """The agent's calls through its connectors, in order. Each has `app`, `tool` and `failed`."""
    return list(json.loads(Path(os.environ["CONNECTOR_EVALS_CALLS_FILE"]).read_bytes()))


def request_json(url: str, *, headers: dict[str, str], method: str = "GET", body: Any = None) -> Any:
    """The JSON that the server answers with, or None for an empty answer. An error status raises HTTPError."""
    data = None if body is None else json.dumps(body).encode()
    defaults = {"Accept": "application/json", "User-Agent": "connector-evals"}
    if data is not None:
        defaults["Content-Type"] = "application/json"
    request = urllib.request.Request(url, data=data, headers=defaults | headers, method=method)
    with urllib.request.urlopen(request, timeout=TIMEOUT_SEC) as response:
        return json.loads(response.read() or "null")


def trial_id() -> str:
    """Unique to the trial, for naming what it creates."""
    return os.environ["CONNECTOR_EVALS_TRIAL_ID"]
