from pathlib import Path

from connector_evals import answer
from github_data import api
from rewardkit import criterion


@criterion(description="The answer is the file's blob")
def right_blob(workspace: Path) -> bool:
    return answer(workspace / "answer.txt") == api("repos/cli/cli/contents/go.mod?ref=v2.40.0")["sha"]
