"""All that the bridge uses or overrides of Harbor's private names, but for the adapters' PRIVATE_NAMES.

A test looks for each name in the class of the function's first parameter, or in the base of the class that has it.
"""

import contextvars
from collections.abc import Callable
from typing import Any

from harbor.environments.base import BaseEnvironment, ExecResult
from harbor.environments.docker.docker import DockerEnvironment
from harbor.environments.factory import _load_environment_class
from harbor.models.task.config import NetworkPolicy, StepConfig
from harbor.trial.single_step import SingleStepTrial
from harbor.trial.trial import Trial

load_environment_class = _load_environment_class
exec_variables: contextvars.ContextVar[dict[str, str]] = contextvars.ContextVar("exec_variables")


def agent_policy(trial: Trial, step: StepConfig | None) -> NetworkPolicy:
    return trial._network_plan(step).agent_phase


def has_agent_logs(trial: Trial) -> bool:
    return trial._are_agent_logs_downloaded


def recompute_timeouts(trial: Trial) -> None:
    trial._init_timeouts()


def wrap_verifiers(trial: Trial, wrap: Callable[[Any], Any]) -> None:
    """Each of the two gives one step's verifier its time limit, and returns the rewards or raises."""
    trial._run_shared_verifier = wrap(trial._run_shared_verifier)  # type: ignore[method-assign]
    trial._run_separate_verifier = wrap(trial._run_separate_verifier)  # type: ignore[method-assign]


async def run_only_verifier(trial: SingleStepTrial) -> None:
    trial._init_result()
    try:
        await trial._start_agent_environment()
        await trial._run_verifier()
    except Exception as error:
        trial._record_exception(error)


def close_log(trial: Trial) -> None:
    trial._close_logger_handler()


def phase_policies(environment: BaseEnvironment) -> list[NetworkPolicy]:
    return environment._phase_network_policies


def with_defaults(environment: BaseEnvironment, user: str | int | None, env: dict[str, str] | None) -> dict[str, Any]:
    return {"user": environment._resolve_user(user), "env": environment._merge_env(env)}


def make_folders_command(environment: BaseEnvironment, beside_mounts: list[str]) -> str:
    return environment._ensure_dirs_command([*environment._mount_targets(writable_only=True), *beside_mounts])


async def upload_environment_dir(environment: BaseEnvironment) -> None:
    await environment._upload_environment_dir_after_start()


class CheckedByCli(BaseEnvironment):
    """For sandboxes whose definition and network policy are the CLI's to check and apply."""

    async def send_policy(self, policy: NetworkPolicy) -> None:
        raise NotImplementedError

    async def _apply_network_policy(self, network_policy: NetworkPolicy) -> None:
        await self.send_policy(network_policy)

    def _validate_definition(self) -> None:
        """The CLI has refused the tasks that its sandboxes cannot run."""


class HarborDocker(DockerEnvironment):
    """Harbor's own, for an image in which the daemon cannot run. It keeps variables out of argument lists."""

    async def _run_docker_compose_command(self, command: list[str], *args: Any, **kwargs: Any) -> ExecResult:
        command, hidden = list(command), {}
        if command[0] == "down":
            command += ["--timeout", "0"]
        # Harbor's options come in pairs, before the service's name.
        for index in range(1, len(command) - 1, 2):
            if command[0] != "exec" or not command[index].startswith("-"):
                break
            name, _, value = command[index + 1].partition("=")
            # The `docker` command itself would obey these.
            if command[index] == "-e" and not name.startswith(("PATH", "HOME", "DOCKER_", "LD_")):
                command[index + 1], hidden[name] = name, value
        token = exec_variables.set(hidden)
        try:
            return await super()._run_docker_compose_command(command, *args, **kwargs)
        finally:
            exec_variables.reset(token)

    def _compose_env_vars(self, include_os_env: bool = True) -> dict[str, str]:
        return {**super()._compose_env_vars(include_os_env), **exec_variables.get({})}
