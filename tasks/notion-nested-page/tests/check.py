from pathlib import Path

from connector_evals import answer
from notion_data import children, named, text_of, trial_pages
from rewardkit import criterion


@criterion(description="The answer is the snapshot for a rollback of production")
def right_snapshot(workspace: Path) -> bool:
    (page,) = trial_pages()
    (production,) = named(page, "Production")
    (toggle,) = named(production, "Rollback")
    (paragraph,) = children(toggle)
    return answer(workspace / "answer.txt") == text_of(paragraph).split()[-1]
