from pathlib import Path

from connector_evals import answer
from linear_data import api
from rewardkit import criterion


@criterion(description="The answer is the user's id")
def right_id(workspace: Path) -> bool:
    return answer(workspace / "answer.txt") == api("{ viewer { id } }")["viewer"]["id"]
