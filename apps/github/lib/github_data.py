"""GitHub's API, for tasks' checks and scripts. A trial's issues have its id in their titles."""

import os
import time
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import count
from typing import Any

from connector_evals import request_json, trial_id

Record = dict[str, Any]

PAGE_SIZE = 100
SETTLE_SEC = 2


def api(path: str, method: str = "GET", body: Any = None) -> Any:
    headers = {"Authorization": f"Bearer {os.environ['GITHUB_TOKEN']}", "Accept": "application/vnd.github+json"}
    return request_json(f"https://api.github.com/{path}", headers=headers, method=method, body=body)


def scratch_repo() -> str:
    return os.environ["GITHUB_SCRATCH_REPO"]


def issue_path(issue: Record) -> str:
    return f"repos/{scratch_repo()}/issues/{issue['number']}"


def trial_title(subject: str) -> str:
    return f"{subject} (connector-evals {trial_id()})"


def create_issue(subject: str, body: str) -> Record:
    return api(f"repos/{scratch_repo()}/issues", "POST", {"title": trial_title(subject), "body": body})


def add_comment(issue: Record, body: str) -> None:
    api(f"{issue_path(issue)}/comments", "POST", {"body": body})


def comments(issue: Record) -> list[str]:
    return [comment["body"].strip() for comment in api(f"{issue_path(issue)}/comments?per_page={PAGE_SIZE}")]


def trial_issues() -> list[Record]:
    """This trial's issues, oldest first. A list can lag behind a write, so it gets a moment and each is read anew."""
    time.sleep(SETTLE_SEC)
    found = {issue["number"]: issue for issue in recent_issues() if trial_id() in issue["title"]}
    return [api(issue_path(found[number])) for number in sorted(found)]


def recent_issues() -> Iterator[Record]:
    since = (datetime.now(UTC) - timedelta(hours=1)).strftime("%Y-%m-%dT%H:%M:%SZ")
    for page in count(1):
        issues = api(f"repos/{scratch_repo()}/issues?state=all&since={since}&per_page={PAGE_SIZE}&page={page}")
        yield from issues
        if len(issues) < PAGE_SIZE:
            return


def close_issues() -> None:
    """Deleting an issue takes an administrator's token, so they are closed."""
    for issue in trial_issues():
        if issue["state"] == "open":
            api(issue_path(issue), "PATCH", {"state": "closed", "state_reason": "not_planned"})
