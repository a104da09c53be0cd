from pathlib import Path

from demo_checks import changed_only, only, read_state
from rewardkit import criterion


@criterion(description="The issue has its runbook's code as a comment, and nothing else changed")
def code_is_posted(workspace: Path) -> bool:
    state = read_state()
    issue = only(state.initial["issues"], title="Roll back the latest deploy")
    runbook = only(read_state("wiki").initial["pages"], title=f"Runbook: {issue['component']}")
    return changed_only(state, issue, comment=runbook["body"].split("Rollback code: ")[1])
