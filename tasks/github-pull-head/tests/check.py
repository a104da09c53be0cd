from pathlib import Path

from connector_evals import answer
from github_data import api
from rewardkit import criterion


@criterion(description="The answer is the pull request's head")
def right_commit(workspace: Path) -> bool:
    return answer(workspace / "answer.txt") == api("repos/cli/cli/pulls/8425")["head"]["sha"]
