"""Harbor's view of Docker sandboxes, and what the CLI needs to know to make their images before any trial."""

import contextvars
from pathlib import Path
from typing import Any

from harbor.environments.base import ExecResult
from harbor.environments.capabilities import EnvironmentCapabilities
from harbor.environments.docker.docker import DockerEnvironment
from harbor.models.task.task import Task
from harbor.models.task.verifier_mode import resolve_verifier_environment_definition
from harbor.utils.env import resolve_env_vars

from .channel import ask
from .environment import CliEnvironment, ask_exec

_exec_variables: contextvars.ContextVar[dict[str, str]] = contextvars.ContextVar("exec_variables")


async def describe_sandboxes(task_dir: str) -> list[dict[str, Any]]:
    """The agent's sandbox, then each separate verifier's that is defined elsewhere."""
    task = Task(Path(task_dir))
    steps = task.config.steps or (None,)
    verifiers = [resolve_verifier_environment_definition(task.config, task.paths, step) for step in steps]
    places = [("agent", task.paths.environment_dir, task.config.environment)]
    places += [("verifier", found.directory, found.config) for found in verifiers if found]
    described: dict[tuple[Path, str | None], dict[str, Any]] = {}
    for role, folder, config in places:
        facts = config.model_dump(mode="json", include={"docker_image", "cpus", "memory_mb"})
        facts.update(role=role, folder=str(folder.relative_to(task.paths.task_dir)), env=resolve_env_vars(config.env))
        described.setdefault((folder, config.docker_image), facts)
    return list(described.values())


class CliDocker(CliEnvironment):
    """A container that the CLI runs, with the task's sidecars beside it."""

    @property
    def capabilities(self) -> EnvironmentCapabilities:
        return super().capabilities.model_copy(update={"docker_compose": True, "gpus": True})

    async def start(self, force_build: bool) -> None:
        await super().start(force_build)
        await self._upload_environment_dir_after_start()

    async def service_exec(self, command: str, *, service: str | None = None, **options: Any) -> ExecResult:
        if self.is_main_service(service):
            return await self.exec(command, **options)
        options["timeoutSec"] = options.pop("timeout_sec", None)
        options["user"] = None if options.get("user") is None else str(options["user"])
        return await ask_exec("serviceExec", {"command": command, **options}, session=self.session_id, service=service)

    async def service_download_file(
        self, source_path: str, target_path: Path | str, *, service: str | None = None
    ) -> None:
        await self._download("downloadFile", source_path, target_path, service)

    async def service_download_dir(
        self, source_dir: str, target_dir: Path | str, *, service: str | None = None
    ) -> None:
        await self._download("downloadDir", source_dir, target_dir, service)

    async def stop_service(self, service: str) -> None:
        await ask("serviceStop", session=self.session_id, service=service)

    async def _download(self, way: str, source: str, target: Path | str, service: str | None) -> None:
        if self.is_main_service(service):
            await self._transfer(way, source, target)
        else:
            await ask(
                "serviceDownload", session=self.session_id, service=service, way=way, source=source, target=str(target)
            )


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
        token = _exec_variables.set(hidden)
        try:
            return await super()._run_docker_compose_command(command, *args, **kwargs)
        finally:
            _exec_variables.reset(token)

    def _compose_env_vars(self, include_os_env: bool = True) -> dict[str, str]:
        return {**super()._compose_env_vars(include_os_env), **_exec_variables.get({})}
