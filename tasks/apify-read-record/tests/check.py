from pathlib import Path

from apify_data import api, storage_path
from connector_evals import answer
from rewardkit import criterion


@criterion(description="The answer is the record's build")
def right_build(workspace: Path) -> bool:
    return answer(workspace / "answer.txt") == api(f"{storage_path('key-value-stores')}/records/SETTINGS")["build"]
