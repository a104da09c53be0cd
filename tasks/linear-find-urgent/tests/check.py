from pathlib import Path

from connector_evals import answer
from linear_data import trial_issues
from rewardkit import criterion


@criterion(description="The answer is the host that the urgent issue names")
def right_host(workspace: Path) -> bool:
    (urgent,) = (issue for issue in trial_issues() if issue["priority"] == 1)
    return answer(workspace / "answer.txt") == urgent["description"].split()[-1]
