from pathlib import Path

from connector_evals import answer
from demo_checks import only, read_state
from rewardkit import criterion


@criterion(description="The answer is the issue's id")
def right_id(workspace: Path) -> bool:
    issue = only(read_state().initial["issues"], title="Invoice totals are rounded down")
    return answer(workspace / "answer.txt") == issue["id"]
