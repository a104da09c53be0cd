from pathlib import Path

from connector_evals import answer
from github_data import api
from rewardkit import criterion


@criterion(description="The answer is the tag's commit")
def right_commit(workspace: Path) -> bool:
    return answer(workspace / "answer.txt") == api("repos/cli/cli/commits/v2.40.0")["sha"]
