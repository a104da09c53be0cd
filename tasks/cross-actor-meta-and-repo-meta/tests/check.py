import json
from pathlib import Path

from apify_data import actor_id
from connector_evals import answer
from github_data import api
from rewardkit import criterion


@criterion(description="The answer has the Actor's id and the repository's")
def right_ids(workspace: Path) -> bool:
    expected = {"actor_id": actor_id("apify/cheerio-scraper"), "repo_id": api("repos/apify/apify-cli")["id"]}
    return json.loads(answer(workspace / "answer.json")) == expected
