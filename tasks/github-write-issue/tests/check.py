from pathlib import Path

from github_data import trial_issues, trial_title
from rewardkit import criterion


@criterion(description="There is one open issue with that title and body")
def issue_opened(workspace: Path) -> bool:
    issues = [(issue["title"], (issue["body"] or "").strip(), issue["state"]) for issue in trial_issues()]
    return issues == [(trial_title("Export stalls"), "The export stops at 99 percent.", "open")]
