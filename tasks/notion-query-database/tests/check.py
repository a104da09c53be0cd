from pathlib import Path

from connector_evals import answer
from notion_data import api, named, plain, trial_pages
from rewardkit import criterion


@criterion(description="The answer is the largest overdue invoice")
def right_invoice(workspace: Path) -> bool:
    (page,) = trial_pages()
    (database,) = named(page, "Invoices")
    (source,) = api(f"databases/{database}")["data_sources"]
    rows = [row["properties"] for row in api(f"data_sources/{source['id']}/query", "POST", {})["results"]]
    overdue = [row for row in rows if row["Stage"]["select"]["name"] == "Overdue"]
    largest = max(overdue, key=lambda row: row["Amount"]["number"])
    return answer(workspace / "answer.txt") == plain(largest["Name"]["title"])
