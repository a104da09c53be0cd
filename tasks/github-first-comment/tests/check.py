from pathlib import Path

from connector_evals import answer
from github_data import api
from rewardkit import criterion


@criterion(description="The answer is the first comment's id")
def right_comment(workspace: Path) -> bool:
    return answer(workspace / "answer.txt") == str(api("repos/cli/cli/issues/2031/comments")[0]["id"])
