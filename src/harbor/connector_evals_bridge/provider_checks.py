"""Finds what a provider would refuse, before any sandbox is paid for."""

import shutil
from collections.abc import Sequence
from typing import Any
from uuid import uuid4

from harbor.environments.definition import COMPOSE_FILE_NAME
from harbor.models.task.config import StepConfig
from harbor.models.task.verifier_mode import resolve_verifier_environment_definition

from .provider import provider_class
from .trials import create_trial


async def check_provider(provider: str) -> None:
    provider_class(provider).preflight()


async def check_trials(jobs: list[dict[str, Any]]) -> list[str | None]:
    """Why each job's one trial cannot run, or None. An environment class checks its task when it is made."""
    return [await _refusal(job) for job in jobs]


async def _refusal(job: dict[str, Any]) -> str | None:
    try:
        trial = await create_trial(job, str(uuid4()), f"check-{uuid4().hex[:8]}")
    except Exception as error:
        return str(error) or type(error).__name__
    trial._close_logger_handler()
    shutil.rmtree(trial.paths.trial_dir)
    task = trial.task
    steps: Sequence[StepConfig | None] = task.config.steps or (None,)
    verifiers = [resolve_verifier_environment_definition(task.config, task.paths, step) for step in steps]
    folders = [task.paths.environment_dir, *(verifier.directory for verifier in verifiers if verifier)]
    # A provider without Compose would start the main image alone, and the agent would be blamed.
    needs_compose = any((folder / COMPOSE_FILE_NAME).exists() for folder in folders)
    if needs_compose and not trial.agent_environment.capabilities.docker_compose:
        return "it has Compose services, and this provider runs none"
    return None
