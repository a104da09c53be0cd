import re
from pathlib import Path

from github_data import comments, trial_issues
from rewardkit import criterion

SEEDED = 3


@criterion(description="The issue got the passing build's id, and was closed as completed")
def replied_and_closed(workspace: Path) -> bool:
    (issue,) = trial_issues()
    thread = comments(issue)
    passed = re.findall(r"Build (\w+) passed", "\n".join(thread[:SEEDED]))
    return thread[SEEDED:] == passed and (issue["state"], issue["state_reason"]) == ("closed", "completed")
