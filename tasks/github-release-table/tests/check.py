import json
from pathlib import Path

from connector_evals import answer
from github_data import api
from rewardkit import criterion


@criterion(description="The answer has each release's id and commit")
def right_table(workspace: Path) -> bool:
    expected = {
        tag: {
            "id": api(f"repos/cli/cli/releases/tags/{tag}")["id"],
            "commit": api(f"repos/cli/cli/commits/{tag}")["sha"],
        }
        for tag in ("v2.38.0", "v2.40.0", "v2.40.1")
    }
    return json.loads(answer(workspace / "answer.json")) == expected
