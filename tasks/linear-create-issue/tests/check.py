import os
from pathlib import Path

from linear_data import trial_issues, trial_title
from rewardkit import criterion


@criterion(description="There is one issue with that team, title, description and priority")
def issue_opened(workspace: Path) -> bool:
    team = os.environ["LINEAR_SCRATCH_TEAM"].upper()
    issues = [
        (issue["team"]["key"], issue["title"], (issue["description"] or "").strip(), issue["priority"])
        for issue in trial_issues()
    ]
    return issues == [(team, trial_title("Search is slow"), "A search takes nine seconds.", 2)]
