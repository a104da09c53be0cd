"""Fills a task's instruction with the values of its set-up, which runs only after Harbor has read the instruction."""

from typing import Any

from harbor.models.task import task
from harbor.trial.trial import Trial

from .channel import ask


def fill_when_agent_runs(trial: Trial) -> None:
    path = trial.task.paths.instruction_path
    own = "" if trial.task.config.steps else task.strip_canary(path.read_text())
    if "{{" not in own:
        return
    run = trial.agent.run

    async def run_filled(instruction: str, **arguments: Any) -> None:
        # The cells' instructions follow the task's, and stay as they are.
        filled = await ask("instruction", text=own)
        await run(instruction=instruction.replace(own, filled, 1), **arguments)

    trial.agent.run = run_filled  # type: ignore[assignment, method-assign]
