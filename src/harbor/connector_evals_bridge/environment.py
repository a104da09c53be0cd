"""Harbor's view of our sandboxes."""

import asyncio
import contextlib
import contextvars
import functools
import glob
import re
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any

from harbor.environments.base import BaseEnvironment, ExecResult
from harbor.environments.capabilities import EnvironmentCapabilities, EnvironmentResourceCapabilities
from harbor.models.task.config import NetworkMode, NetworkPolicy

from .channel import ask
from .harbor_private import CheckedByCli, make_folders_command, phase_policies, with_defaults

_downloading = contextvars.ContextVar("downloading", default=False)


class BridgedEnvironment(BaseEnvironment):
    """What a sandbox needs whether the CLI or a provider runs it."""

    @functools.cached_property
    def _download_lock(self) -> asyncio.Lock:
        return asyncio.Lock()

    @contextlib.asynccontextmanager
    async def sole_download(self) -> AsyncIterator[None]:
        """Keeps a save's downloads apart from Harbor's: a provider may pack each into the same file in its sandbox.

        It can be nested, since a provider's download may call itself.
        """
        async with contextlib.nullcontext() if _downloading.get() else self._download_lock:
            token = _downloading.set(True)
            try:
                yield
            finally:
                _downloading.reset(token)

    async def download_dir_filtered(self, **options: Any) -> None:
        async with self.sole_download():
            await super().download_dir_filtered(**options)

    async def report_start(self) -> None:
        wanted = {"cpus", "memory_mb", "storage_mb", "gpus", "workdir", "docker_image"}
        policies = [self.network_policy, *phase_policies(self)]
        await ask(
            "start",
            session=self.session_id,
            policy=self.network_policy.model_dump(mode="json"),
            settings={
                **self.task_env_config.model_dump(mode="json", include=wanted),
                "dir": str(self.environment_dir),
                "restricted": any(policy.network_mode != NetworkMode.PUBLIC for policy in policies),
            },
        )

    async def exec_by_cli(
        self,
        command: str,
        cwd: str | None = None,
        env: dict[str, str] | None = None,
        timeout_sec: int | None = None,
        user: str | int | None = None,
    ) -> ExecResult:
        request = {"command": command, "cwd": cwd or self.task_env_config.workdir, "timeoutSec": timeout_sec}
        return await ask_exec("exec", request | with_defaults(self, user, env), session=self.session_id)


class CliEnvironment(BridgedEnvironment, CheckedByCli):
    """A sandbox that the CLI runs. Every operation goes to the CLI."""

    @staticmethod
    def type() -> str:
        return "connector-evals"

    @property
    def capabilities(self) -> EnvironmentCapabilities:
        policies = [name for name in EnvironmentCapabilities.model_fields if name.startswith("network_allowlist")]
        return EnvironmentCapabilities(
            disable_internet=True, dynamic_network_policy=True, **dict.fromkeys(policies, True)
        )

    @classmethod
    def resource_capabilities(cls) -> EnvironmentResourceCapabilities:
        return EnvironmentResourceCapabilities(cpu_limit=True, memory_limit=True, fractional_cpus=True)

    async def start(self, force_build: bool) -> None:
        await self.report_start()
        workdir = [self.task_env_config.workdir] if self.task_env_config.workdir else []
        await self.exec(make_folders_command(self, workdir), cwd="/", user="root")

    async def stop(self, delete: bool) -> None:
        await ask("stop", session=self.session_id)

    async def send_policy(self, policy: NetworkPolicy) -> None:
        await ask("policy", policy=policy.model_dump(mode="json"))

    async def exec(self, *args: Any, **kwargs: Any) -> ExecResult:
        return await self.exec_by_cli(*args, **kwargs)

    async def upload_file(self, source_path: Path | str, target_path: str) -> None:
        await self._transfer("uploadFile", source_path, target_path)

    async def upload_dir(self, source_dir: Path | str, target_dir: str) -> None:
        await self._transfer("uploadDir", source_dir, target_dir)

    async def download_file(self, source_path: str, target_path: Path | str) -> None:
        await self._transfer("downloadFile", source_path, target_path)

    async def download_dir(self, source_dir: str, target_dir: Path | str) -> None:
        async with self.sole_download():
            await self._transfer("downloadDir", source_dir, target_dir)

    async def download_dir_filtered(self, **options: Any) -> None:
        """Harbor packs this download and the next by itself, so it is told which files are too large."""
        oversized = await ask("oversized", session=self.session_id, source=options["source_dir"])
        exclude = [*(options.pop("exclude", None) or []), *map(glob.escape, oversized)]
        await super().download_dir_filtered(exclude=exclude, **options)

    async def download_dir_with_exclusions(
        self, *, source_dir: str, target_dir: Path | str, exclude: list[str]
    ) -> None:
        oversized = await ask("oversized", session=self.session_id, source=source_dir)
        patterns = ["./" + re.sub(r"[*?[\\]", r"\\\g<0>", path) for path in oversized]
        await super().download_dir_with_exclusions(
            source_dir=source_dir, target_dir=target_dir, exclude=[*exclude, *patterns]
        )

    async def _transfer(self, way: str, source: Path | str, target: Path | str) -> None:
        await ask("transfer", session=self.session_id, way=way, source=str(source), target=str(target))


async def ask_exec(method: str, request: dict[str, Any], **params: Any) -> ExecResult:
    given = {key: str(value) if key == "user" else value for key, value in request.items() if value is not None}
    result = await ask(method, request=given, **params)
    return ExecResult(stdout=result["stdout"], stderr=result["stderr"], return_code=result["code"])
