from pathlib import Path

from demo_checks import changed_only, only, read_state
from rewardkit import criterion


@criterion(description="The issue is urgent and has the comment, and nothing else changed")
def escalated(workspace: Path) -> bool:
    state = read_state()
    issue = only(state.initial["issues"], title="Webhook retries never stop", status="open")
    return changed_only(state, issue, priority="urgent", comment="Escalated to on-call")
