from pathlib import Path

from connector_evals import answer
from demo_checks import only, read_state
from rewardkit import criterion


@criterion(description="The answer gives each blocker's id, or says that it is missing")
def right_blockers(workspace: Path) -> bool:
    issues = read_state().initial["issues"]
    ids = {issue["key"]: issue["id"] for issue in issues}
    blockers = only(issues, title="Ship the spring release")["blocked_by"]
    lines = [line.strip() for line in answer(workspace / "answer.txt").splitlines()]
    return sorted(lines) == sorted(f"{key} {ids.get(key, 'not found')}" for key in blockers)
