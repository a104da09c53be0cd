from pathlib import Path

from rewardkit import criterion


@criterion(description="The answer is the Actor's id")
def right_id(workspace: Path) -> bool:
    return (workspace / "actor_id.txt").read_text().strip() == "moJRLRc85AitArpNN"
