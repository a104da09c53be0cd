"""Harbor's view of Docker sandboxes, and what the CLI needs to know to make their images before any trial."""

from pathlib import Path
from typing import Any

from harbor.environments.base import ExecResult
from harbor.environments.capabilities import EnvironmentCapabilities
from harbor.models.task.config import EnvironmentConfig
from harbor.models.task.task import Task
from harbor.models.task.verifier_mode import resolve_verifier_environment_definition
from harbor.utils.env import resolve_env_vars

from .channel import ask
from .environment import CliEnvironment, ask_exec
from .harbor_private import upload_environment_dir


def sandboxes_of(task: Task) -> list[tuple[str, Path, EnvironmentConfig]]:
    """The role, folder and settings of the agent's sandbox, then of each separate verifier's."""
    steps = task.config.steps or (None,)
    verifiers = [resolve_verifier_environment_definition(task.config, task.paths, step) for step in steps]
    agent = ("agent", task.paths.environment_dir, task.config.environment)
    return [agent, *(("verifier", found.directory, found.config) for found in verifiers if found)]


async def describe_sandboxes(task_dir: str) -> list[dict[str, Any]]:
    """Leaves out a verifier's sandbox that has the definition of an earlier one."""
    task = Task(Path(task_dir))
    described: dict[tuple[Path, str | None], dict[str, Any]] = {}
    for role, folder, config in sandboxes_of(task):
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
        await upload_environment_dir(self)

    async def service_exec(self, command: str, *, service: str | None = None, **options: Any) -> ExecResult:
        if self.is_main_service(service):
            return await self.exec(command, **options)
        options["timeoutSec"] = options.pop("timeout_sec", None)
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
            return await self._transfer(way, source, target)
        paths = {"source": source, "target": str(target)}
        await ask("serviceDownload", session=self.session_id, service=service, way=way, **paths)
