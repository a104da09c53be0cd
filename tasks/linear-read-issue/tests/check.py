from pathlib import Path

from connector_evals import answer
from linear_data import trial_issues
from rewardkit import criterion


@criterion(description="The answer is the request that the issue names")
def right_request(workspace: Path) -> bool:
    (issue,) = trial_issues()
    return answer(workspace / "answer.txt") == issue["description"].split()[-1]
