"""Harbor's view of a sandbox that the CLI runs. Every operation goes to the CLI."""

from pathlib import Path
from typing import Any

from harbor.environments.base import BaseEnvironment, ExecResult
from harbor.environments.capabilities import EnvironmentCapabilities
from harbor.models.task.config import NetworkMode, NetworkPolicy

from .channel import ask


class CliEnvironment(BaseEnvironment):
    @staticmethod
    def type() -> str:
        return "connector-evals"

    @property
    def capabilities(self) -> EnvironmentCapabilities:
        policies = [name for name in EnvironmentCapabilities.model_fields if name.startswith("network_allowlist")]
        return EnvironmentCapabilities(
            disable_internet=True, dynamic_network_policy=True, **dict.fromkeys(policies, True)
        )

    def _validate_definition(self) -> None:
        """The CLI has refused the tasks that its sandboxes cannot run."""

    async def start(self, force_build: bool) -> None:
        await report_start(self)
        workdir = [self.task_env_config.workdir] if self.task_env_config.workdir else []
        made = self._ensure_dirs_command([*self._mount_targets(writable_only=True), *workdir])
        await self.exec(made, cwd="/", user="root")

    async def stop(self, delete: bool) -> None:
        await ask("stop", session=self.session_id)

    async def _apply_network_policy(self, network_policy: NetworkPolicy) -> None:
        await ask("policy", policy=network_policy.model_dump(mode="json"))

    async def exec(self, *args: Any, **kwargs: Any) -> ExecResult:
        return await exec_by_cli(self, *args, **kwargs)

    async def upload_file(self, source_path: Path | str, target_path: str) -> None:
        await self._transfer("uploadFile", source_path, target_path)

    async def upload_dir(self, source_dir: Path | str, target_dir: str) -> None:
        await self._transfer("uploadDir", source_dir, target_dir)

    async def download_file(self, source_path: str, target_path: Path | str) -> None:
        await self._transfer("downloadFile", source_path, target_path)

    async def download_dir(self, source_dir: str, target_dir: Path | str) -> None:
        await self._transfer("downloadDir", source_dir, target_dir)

    async def _transfer(self, way: str, source: Path | str, target: Path | str) -> None:
        await ask("transfer", session=self.session_id, way=way, source=str(source), target=str(target))


async def report_start(environment: BaseEnvironment) -> None:
    wanted = {"cpus", "memory_mb", "gpus", "workdir", "docker_image"}
    policies = [environment.network_policy, *environment._phase_network_policies]
    await ask(
        "start",
        session=environment.session_id,
        policy=environment.network_policy.model_dump(mode="json"),
        settings={
            **environment.task_env_config.model_dump(mode="json", include=wanted),
            "dir": str(environment.environment_dir),
            "restricted": any(policy.network_mode != NetworkMode.PUBLIC for policy in policies),
        },
    )


async def exec_by_cli(
    environment: BaseEnvironment,
    command: str,
    cwd: str | None = None,
    env: dict[str, str] | None = None,
    timeout_sec: int | None = None,
    user: str | int | None = None,
) -> ExecResult:
    user = environment._resolve_user(user)
    request = {
        "command": command,
        "cwd": cwd or environment.task_env_config.workdir,
        "env": environment._merge_env(env),
        "timeoutSec": timeout_sec,
        "user": None if user is None else str(user),
    }
    return await ask_exec("exec", request, session=environment.session_id)


async def ask_exec(method: str, request: dict[str, Any], **params: Any) -> ExecResult:
    given = {key: value for key, value in request.items() if value is not None}
    result = await ask(method, request=given, **params)
    return ExecResult(stdout=result["stdout"], stderr=result["stderr"], return_code=result["code"])
