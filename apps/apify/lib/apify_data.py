"""Apify's API, for tasks' checks and scripts. What a trial makes carries its name, and is found again by that."""

import json
import os
import re
from datetime import UTC, datetime, timedelta
from typing import Any
from urllib.error import HTTPError

from connector_evals import request_json, trial_id

Record = dict[str, Any]

BROWSER = "apify~rag-web-browser"
RUN_STORAGES = {
    "datasets": "defaultDatasetId",
    "key-value-stores": "defaultKeyValueStoreId",
    "request-queues": "defaultRequestQueueId",
}


def api(path: str, method: str = "GET", body: Any = None) -> Any:
    headers = {"Authorization": f"Bearer {os.environ['APIFY_TOKEN']}"}
    return request_json(f"https://api.apify.com/v2/{path}", headers=headers, method=method, body=body)


def unless_missing(path: str, method: str = "GET") -> Any:
    try:
        return api(path, method)
    except HTTPError as error:
        if error.code != 404:
            raise
        return None


def actor_id(name: str) -> str:
    return api(f"acts/{name.replace('/', '~')}")["data"]["id"]


def trial_name() -> str:
    """A storage's name has at most 63 letters, digits and inner hyphens."""
    return "connector-evals-" + re.sub(r"[^a-z0-9]", "", trial_id().lower())[-40:]


def create_storage(kind: str) -> str:
    """Makes this trial's one of `datasets` or `key-value-stores`, and returns its id."""
    return api(f"{kind}?name={trial_name()}", "POST")["data"]["id"]


def storage_path(kind: str) -> str:
    # With no username before the tilde, a name is looked up in the token's own account.
    return f"{kind}/~{trial_name()}"


def delete_storages() -> None:
    for kind in ("datasets", "key-value-stores"):
        unless_missing(storage_path(kind), "DELETE")


def trial_runs() -> list[Record]:
    """The web browser's runs whose input has this trial's name."""
    since = datetime.now(UTC) - timedelta(hours=1)
    runs = api(f"acts/{BROWSER}/runs?desc=1&limit=100")["data"]["items"]
    recent = (run for run in runs if datetime.fromisoformat(run["startedAt"]) > since)
    return [run for run in recent if trial_name() in json.dumps(run_input(run))]


def run_input(run: Record) -> Any:
    return unless_missing(f"key-value-stores/{run['defaultKeyValueStoreId']}/records/INPUT")


def delete_runs() -> None:
    for run in trial_runs():
        path = f"actor-runs/{run['id']}"
        # Only a finished run can be deleted.
        if run["status"] in ("READY", "RUNNING"):
            api(f"{path}/abort", "POST")
        finished = api(f"{path}?waitForFinish=20")["data"]
        api(path, "DELETE")
        for kind, field in RUN_STORAGES.items():
            unless_missing(f"{kind}/{finished[field]}", "DELETE")
