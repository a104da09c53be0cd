from pathlib import Path

from connector_evals import answer
from rewardkit import criterion


@criterion(description="The answer is the part's shelf")
def right_shelf(workspace: Path) -> bool:
    return answer(workspace / "answer.txt") == "east-19"
