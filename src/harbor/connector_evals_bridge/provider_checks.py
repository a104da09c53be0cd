"""Finds what a provider would refuse, before any sandbox is paid for."""

import shutil
from typing import Any
from uuid import uuid4

from harbor.environments.definition import COMPOSE_FILE_NAME

from .docker import sandboxes_of
from .harbor_private import close_log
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
    close_log(trial)
    shutil.rmtree(trial.paths.trial_dir)
    # A provider without Compose would start the main image alone, and the agent would be blamed.
    needs_compose = any((folder / COMPOSE_FILE_NAME).exists() for _, folder, _ in sandboxes_of(trial.task))
    if needs_compose and not trial.agent_environment.capabilities.docker_compose:
        return "it has Compose services, and this provider runs none"
    return None
