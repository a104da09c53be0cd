from pathlib import Path

from connector_evals import answer
from github_data import api
from rewardkit import criterion


@criterion(description="The answer is the last commit that changed the file")
def right_commit(workspace: Path) -> bool:
    return answer(workspace / "answer.txt") == api("repos/cli/cli/commits?sha=v2.40.0&path=go.mod")[0]["sha"]
