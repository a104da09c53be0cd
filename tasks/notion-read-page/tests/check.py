from pathlib import Path

from connector_evals import answer
from notion_data import children, text_of, trial_pages
from rewardkit import criterion


@criterion(description="The answer is the page's booking reference")
def right_reference(workspace: Path) -> bool:
    (page,) = trial_pages()
    _, paragraph = children(page)
    return answer(workspace / "answer.txt") == text_of(paragraph).split()[-1]
