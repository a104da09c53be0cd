"""What the adapters in harnesses/ add to Harbor's own, whichever the harness."""

import shlex
from pathlib import PurePosixPath
from typing import Any, ClassVar

from harbor.environments.base import BaseEnvironment
from harbor.models.trajectories import Trajectory

from .prompts import PromptByStdin

Events = list[dict[str, Any]]

TOOLBOX_DIR = "/opt/connector-evals/toolbox"
TOTALS = ["total_prompt_tokens", "total_completion_tokens", "total_cached_tokens", "total_cost_usd"]


class ToolboxAgent(PromptByStdin):
    program: ClassVar[str]
    # The command that runs the program, if that is a script.
    interpreter: ClassVar[str] = ""
    # What it uses or overrides of the private parts of Harbor's adapter. A test checks that Harbor has them.
    PRIVATE_NAMES: ClassVar[tuple[str, ...]]

    async def install(self, environment: BaseEnvironment) -> None:
        # The folder's name gives the version, which Harbor would start the harness to ask for.
        path = shlex.quote(f"{TOOLBOX_DIR}/{self.name()}-{self.version()}/bin/{self.program}")
        # By PS2, shims tell the harness's own runs of a program from its model's: see guest/shell/caller.sh.
        start = f'exec {self.interpreter} {path} "$@"'
        launcher = shlex.quote(f"#!/bin/bash -p\nexport PS2=harness:{self.program}\n{start}")
        # An image may hold other versions too, and /usr/local/bin is ahead of them on PATH.
        target = f"/usr/local/bin/{self.program}"
        write = f"rm -f {target} && printf '%s\\n' {launcher} >{target} && chmod 755 {target}"
        command = f"[ -x {path} ] && mkdir -p /usr/local/bin && {write}"
        if (await environment.exec(command=command, user="root")).return_code != 0:
            await super().install(environment)  # type: ignore[safe-super]

    def late_logs(self) -> list[PurePosixPath]:
        """Folders in the sandbox that Harbor copies to the agent's logs only when the agent ends."""
        return []

    def skip_pricing(self) -> None:
        """Called on the copy that reads a snapshot's logs, which has to be quick."""


def with_subagents(main: Trajectory | None, others: list[Trajectory | None]) -> Trajectory | None:
    """Adds the subagents' work that Harbor's trajectory lacks. Without it, delegating would look free."""
    children = [child for child in others if child is not None]
    if main is None or not children:
        return main
    for index, child in enumerate(children):
        child.trajectory_id = f"subagent-{index + 1}"
    main.subagent_trajectories = children
    metrics = [each.final_metrics for each in [main, *children] if each.final_metrics]
    for name in TOTALS if main.final_metrics else []:
        setattr(main.final_metrics, name, sum(getattr(each, name) or 0 for each in metrics) or None)
    return main
