import re
from pathlib import Path

from connector_evals import answer, trial_id
from demo_checks import read_state
from rewardkit import criterion


@criterion(description="The answer is the request that the incident names")
def right_request(workspace: Path) -> bool:
    issues = [issue for issue in read_state().current["issues"] if issue["title"] == f"Incident {trial_id()}"]
    return [re.findall(r"req_[0-9a-f]{16}", issue["body"]) for issue in issues] == [[answer(workspace / "answer.txt")]]
