from pathlib import Path

from connector_evals import answer
from github_data import api
from rewardkit import criterion


@criterion(description="The answer is the latest release's commit")
def right_commit(workspace: Path) -> bool:
    tag = api("repos/cli/go-gh/releases/latest")["tag_name"]
    return answer(workspace / "answer.txt") == api(f"repos/cli/go-gh/commits/{tag}")["sha"]
