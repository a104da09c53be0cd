from pathlib import Path

from connector_evals import answer
from notion_data import api
from rewardkit import criterion


@criterion(description="The answer is the bot's id")
def right_id(workspace: Path) -> bool:
    # Notion takes an id with or without its hyphens.
    return answer(workspace / "answer.txt").replace("-", "") == api("users/me")["id"].replace("-", "")
