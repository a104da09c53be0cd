"""Runs one trial of a job, and calls the CLI at each of its phases."""

import asyncio
import contextlib
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from uuid import UUID

from harbor.job_plan import JobPlan
from harbor.models.job.config import JobConfig
from harbor.models.task.id import LocalTaskId
from harbor.trial.errors import AgentTimeoutError
from harbor.trial.hooks import TrialEvent, TrialHookEvent
from harbor.trial.single_step import SingleStepTrial
from harbor.trial.trial import Trial

from .channel import ask, current_trial
from .harbor_private import agent_policy, close_log, recompute_timeouts, run_only_verifier
from .instruction import fill_when_agent_runs
from .provider import stop_sandboxes
from .retries import retry_verifier
from .snapshot import running_trials
from .stopping import stoppable


async def run_trial(
    job: dict[str, Any], job_id: str, name: str, final_dir: str, task_dir: str, fallback_sec: float
) -> None:
    """`job` has one task, agent and attempt, and paths in the private folder. The result names the final ones."""
    current_trial.set(name)
    trial = await create_trial(job, job_id, name)
    _limit_agent(trial, fallback_sec)
    _add_hooks(trial)
    retry_verifier(trial)
    fill_when_agent_runs(trial)
    running_trials[name] = trial
    try:
        with _hidden_from_harbor_scrub(trial), stoppable(name, trial.agent):
            await trial.run()
    finally:
        del running_trials[name]
        finishing = asyncio.create_task(_finish(name))
        # A paid sandbox must be stopped, and not before its scripts have run, whenever an interrupt comes.
        while not finishing.done():
            with contextlib.suppress(asyncio.CancelledError):
                await asyncio.shield(finishing)
        _record_paths(trial, Path(final_dir), Path(task_dir))


async def verify_alone(job: dict[str, Any], job_id: str, name: str) -> dict[str, Any]:
    """The CLI puts the agent's work into the sandbox, and stops it afterwards."""
    current_trial.set(name)
    trial = await create_trial(job, job_id, name)
    try:
        if not isinstance(trial, SingleStepTrial):
            raise ValueError("The task has steps.")
        await run_only_verifier(trial)
    finally:
        close_log(trial)
    return trial.result.model_dump(mode="json", include={"verifier", "verifier_result", "exception_info"})


async def create_trial(job: dict[str, Any], job_id: str, name: str) -> Trial:
    config = JobConfig.model_validate(job)
    [trial_config] = JobPlan.build_trial_configs(config, config.tasks, job_id=UUID(job_id))
    trial_config.trial_name = name
    return await Trial.create(trial_config)


def _limit_agent(trial: Trial, fallback_sec: float) -> None:
    """Set on the task, where a step's own limit still wins. Harbor's override would replace that too."""
    if trial.task.config.agent.timeout_sec is None:
        trial.task.config.agent.timeout_sec = fallback_sec
        recompute_timeouts(trial)


@contextlib.contextmanager
def _hidden_from_harbor_scrub(trial: Trial) -> Iterator[None]:
    """Harbor ends by replacing its keys in every file, even a made-up "x". The CLI scrubs instead."""
    folder = trial.paths.trial_dir
    aside = folder.with_name(f"{folder.name}.aside")

    async def move_aside(event: TrialHookEvent) -> None:
        folder.rename(aside)

    trial.add_hook(TrialEvent.END, move_aside)
    try:
        yield
    finally:
        if aside.exists():
            aside.rename(folder)


async def _finish(name: str) -> None:
    try:
        await ask("finish")
    finally:
        for text in await stop_sandboxes(name):
            await ask("warn", text=text)


def _add_hooks(trial: Trial) -> None:
    environment = trial.agent_environment
    steps = trial.task.config.steps or []
    # Variables given this way reach the agent's commands alone, and are not stored in Harbor's files.
    agent_variables = contextlib.ExitStack()

    async def agent_start(event: TrialHookEvent) -> None:
        user = trial.task.config.agent.user
        step = steps[len(event.result.step_results or []) - 1] if steps else None
        policy = agent_policy(trial, step).model_dump(mode="json")
        variables = await ask("agentStart", user=None if user is None else str(user), policy=policy)
        agent_variables.enter_context(environment.scoped_exec_env(variables))

    async def agent_end(event: TrialHookEvent) -> None:
        agent_variables.close()
        # Harbor calls this hook from a `finally`.
        cut_off = isinstance(sys.exception(), AgentTimeoutError | asyncio.CancelledError)
        await ask("agentEnd", last=len(event.result.step_results or []) == len(steps), cut_off=cut_off)

    trial.add_hook(TrialEvent.AGENT_START, agent_start)
    trial.add_hook(TrialEvent.AGENT_END, agent_end)


def _record_paths(trial: Trial, final_dir: Path, task_dir: Path) -> None:
    result = trial.result
    result.trial_uri = final_dir.as_uri()
    result.task_id = LocalTaskId(path=task_dir)
    result.config.task.path = task_dir
    if (result.config.agent.import_path or "").startswith(f"{__package__}."):
        result.config.agent.name, result.config.agent.import_path = trial.agent.name(), None
    result.config.trials_dir = final_dir.parent
    trial.paths.config_path.write_text(result.config.model_dump_json(indent=4, exclude_defaults=True))
    trial.paths.result_path.write_text(result.model_dump_json(indent=4))
