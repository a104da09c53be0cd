from pathlib import Path

from notion_data import children, text_of, trial_pages
from rewardkit import criterion


@criterion(description="The page has one subpage, Handover, which holds the ticket")
def page_created(workspace: Path) -> bool:
    (page,) = trial_pages()
    note, *added = children(page)
    if [(found["type"], text_of(found)) for found in added] != [("child_page", "Handover")]:
        return False
    content = [(found["type"], text_of(found)) for found in children(added[0]["id"])]
    return content == [("paragraph", text_of(note).split()[-1])]
