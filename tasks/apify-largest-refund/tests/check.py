from pathlib import Path

from apify_data import api, storage_path
from connector_evals import answer
from rewardkit import criterion


@criterion(description="The answer is the largest refunded order")
def right_order(workspace: Path) -> bool:
    refunds = [order for order in api(f"{storage_path('datasets')}/items") if order["status"] == "refunded"]
    return answer(workspace / "answer.txt") == max(refunds, key=lambda order: order["total"])["order_id"]
