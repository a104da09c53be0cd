import json
from pathlib import Path

from apify_data import api, trial_runs
from connector_evals import answer
from rewardkit import criterion


@criterion(description="The answer names a run on this trial's page, and that run's item")
def right_run_and_item(workspace: Path) -> bool:
    given = json.loads(answer(workspace / "answer.json"))
    return any(
        given == {"run_id": run["id"], "loaded_at": item["crawl"]["loadedAt"]}
        for run in trial_runs()
        for item in api(f"datasets/{run['defaultDatasetId']}/items")
    )
