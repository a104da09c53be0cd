from pathlib import Path

from connector_evals import answer
from github_data import api
from rewardkit import criterion


@criterion(description="The answer is the repository's id")
def right_id(workspace: Path) -> bool:
    return answer(workspace / "answer.txt") == str(api("repos/cli/go-gh")["id"])
