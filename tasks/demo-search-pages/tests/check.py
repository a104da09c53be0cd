from pathlib import Path

from connector_evals import answer
from demo_checks import read_state
from rewardkit import criterion


@criterion(description="The answer has the key of each open regression, once, and no other")
def right_keys(workspace: Path) -> bool:
    issues = read_state().initial["issues"]
    keys = [issue["key"] for issue in issues if issue["status"] == "open" and "regression" in issue["labels"]]
    return sorted(answer(workspace / "answer.txt").split()) == sorted(keys)
