from pathlib import Path

from connector_evals import answer
from demo_checks import only, read_state
from rewardkit import criterion


@criterion(description="The answer is the on-call channel of the original issue's team")
def right_channel(workspace: Path) -> bool:
    data = read_state().initial
    duplicate = only(data["issues"], title="Receipts arrive twice")
    original = only(data["issues"], key=duplicate["duplicate_of"])
    component = only(data["components"], name=original["component"])
    team = only(data["teams"], id=component["team_id"])
    return answer(workspace / "answer.txt") == team["on_call_channel"]
