from pathlib import Path

from github_data import comments, trial_issues
from rewardkit import criterion


@criterion(description="The duplicate got its fingerprint and was closed, and the others are untouched")
def duplicate_closed(workspace: Path) -> bool:
    issues = trial_issues()
    prints = [issue["body"].split()[-1] for issue in issues]
    expected = [([mark], "not_planned") if mark in prints[:n] else ([], "open") for n, mark in enumerate(prints)]
    found = [(comments(issue), "open" if issue["state"] == "open" else issue["state_reason"]) for issue in issues]
    return len(issues) == 3 and len(set(prints)) == 2 and found == expected
