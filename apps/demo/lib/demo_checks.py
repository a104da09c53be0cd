"""What the demo tasks' checks share: the apps' data, as their admin route gives it."""

import os
from dataclasses import dataclass
from typing import Any

from connector_evals import request_json

Record = dict[str, Any]


@dataclass
class State:
    """An app's data when the trial began, and now."""

    initial: Record
    current: Record


def read_state(name: str = "demo") -> State:
    """The state of `demo` or `wiki`."""
    token = os.environ[f"{name.upper()}_ADMIN_TOKEN"]
    return State(**request_json(f"https://api.{name}.test/admin/state", headers={"Authorization": f"Bearer {token}"}))


def only(records: list[Record], **fields: object) -> Record:
    """The one record with these fields. Raises if there are none or several."""
    (record,) = (record for record in records if fields.items() <= record.items())
    return record


def changed_only(state: State, issue: Record, *, comment: str, **fields: object) -> bool:
    """Whether the issue got these fields and this one comment, and all else in the tracker is as it began."""
    comments = next((now["comments"] for now in state.current["issues"] if now["id"] == issue["id"]), [])
    expected = {**issue, **fields, "comments": comments}
    issues = [expected if old["id"] == issue["id"] else old for old in state.initial["issues"]]
    bodies = [added["body"].strip() for added in comments]
    return bodies == [comment] and state.current == {**state.initial, "issues": issues}
