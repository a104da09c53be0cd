"""Copies a running trial as it stands. Until its agent ends, the agent's logs are in the sandbox alone."""

import contextlib
import copy
import shutil
from pathlib import Path
from typing import Any

from harbor.models.agent.context import AgentContext
from harbor.models.trial.paths import TrialPaths
from harbor.trial.trial import Trial

from .agents import ToolboxAgent
from .channel import current_trial
from .environment import BridgedEnvironment
from .harbor_private import has_agent_logs

running_trials: dict[str, Trial] = {}


async def snapshot_trial(name: str, target: str) -> dict[str, Any] | None:
    """Returns None if the trial has ended. A copy without the agent's logs comes with the reason."""
    current_trial.set(name)
    trial, paths = running_trials.get(name), TrialPaths(Path(target))
    if trial is None or not trial.paths.trial_dir.exists():
        return None
    shutil.copytree(trial.paths.trial_dir, target, symlinks=True, ignore=shutil.ignore_patterns("artifacts"))
    result = trial.result.model_copy(deep=True)
    step = result.step_results[-1] if result.step_results else None
    usage, failure = (step or result).agent_result, None
    if usage is not None and not has_agent_logs(trial):
        logs = paths.step_agent_dir(step.step_name) if step else paths.agent_dir
        try:
            await _download_logs(trial, logs)
        except Exception as error:
            # Once Harbor has the logs, it may stop the sandbox.
            failure = None if has_agent_logs(trial) else str(error) or type(error).__name__
        _read_usage(trial, logs, usage)
    paths.result_path.write_text(result.model_dump_json(indent=4))
    return {"failure": failure}


async def _download_logs(trial: Trial, logs: Path) -> None:
    """Harbor's own download of them would hide a failure."""
    environment, source = trial.agent_environment, trial.agent_env_paths.agent_dir.as_posix()
    include, exclude = trial.config.agent.include_logs or None, trial.config.agent.exclude_logs or None
    assert isinstance(environment, BridgedEnvironment)
    async with environment.sole_download():
        if has_agent_logs(trial):
            return
        if include or exclude:
            await environment.download_dir_filtered(
                source_dir=source, target_dir=logs, include=include, exclude=exclude
            )
            return
        await environment.download_dir(source, logs)
        for late in trial.agent.late_logs() if isinstance(trial.agent, ToolboxAgent) else []:
            if await environment.is_dir(str(late)):
                await environment.download_dir(str(late), logs / late.name)


def _read_usage(trial: Trial, logs: Path, usage: AgentContext) -> None:
    if usage.is_empty():
        reader = copy.copy(trial.agent)
        reader.logs_dir = logs
        if isinstance(reader, ToolboxAgent):
            reader.skip_pricing()
        # An adapter need not expect a log that is still being written, which is worth saving all the same.
        with contextlib.suppress(Exception):
            reader.populate_context_post_run(usage)
