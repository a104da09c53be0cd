import re
from pathlib import Path

from linear_data import comments, trial_issues
from rewardkit import criterion


@criterion(description="The issue got the working patch's id, and is completed")
def replied_and_completed(workspace: Path) -> bool:
    (issue,) = trial_issues()
    thread = comments(issue)
    worked = re.findall(r"Patch (\w+) worked", "\n".join(thread))
    added = [body for body in thread if not re.fullmatch(r"Patch \w+ [a-z ]+\.", body)]
    return len(thread) == 4 and added == worked and issue["state"]["type"] == "completed"
