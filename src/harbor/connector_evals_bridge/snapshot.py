"""Copies a running trial as it stands. Until its agent ends, the agent's logs are in the sandbox alone."""

import asyncio
import contextlib
import copy
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from harbor.models.agent.context import AgentContext
from harbor.models.trial.paths import TrialPaths
from harbor.trial.trial import Trial

from .agents import ToolboxAgent
from .channel import current_trial

_running: dict[str, Trial] = {}


@contextlib.contextmanager
def open_to_snapshots(name: str, trial: Trial) -> Iterator[None]:
    download, turn = trial._download_role_logs, asyncio.Lock()

    async def download_in_turn(**where: Any) -> None:
        # A provider may pack every download into the same file in its sandbox.
        async with turn:
            if not trial._are_agent_logs_downloaded:
                await download(**where)

    vars(trial).update(_download_role_logs=download_in_turn)
    _running[name] = trial
    try:
        yield
    finally:
        del _running[name], vars(trial)["_download_role_logs"]


async def snapshot_trial(name: str, target: str) -> None:
    current_trial.set(name)
    trial, paths = _running[name], TrialPaths(Path(target))
    shutil.copytree(trial.paths.trial_dir, target, symlinks=True, ignore=shutil.ignore_patterns("artifacts"))
    result = trial.result.model_copy(deep=True)
    step = result.step_results[-1] if result.step_results else None
    usage = (step or result).agent_result
    if usage is not None and not trial._are_agent_logs_downloaded:
        await _add_logs(trial, paths.step_agent_dir(step.step_name) if step else paths.agent_dir, usage)
    paths.result_path.write_text(result.model_dump_json(indent=4))


async def _add_logs(trial: Trial, logs: Path, usage: AgentContext) -> None:
    config, source = trial.config.agent, trial.agent_env_paths.agent_dir
    await trial._download_role_logs(agent_config=config, source_dir=source, target_dir=logs)
    filtered = config.include_logs or config.exclude_logs
    for late in trial.agent.late_logs() if isinstance(trial.agent, ToolboxAgent) and not filtered else []:
        if await trial.agent_environment.is_dir(str(late)):
            await trial._download_role_logs(agent_config=config, source_dir=late, target_dir=logs / late.name)
    if usage.is_empty():
        reader = copy.copy(trial.agent)
        reader.logs_dir = logs
        if isinstance(reader, ToolboxAgent):
            reader.skip_pricing()
        # An adapter need not expect a log that is still being written, which is worth saving all the same.
        with contextlib.suppress(Exception):
            reader.populate_context_post_run(usage)
