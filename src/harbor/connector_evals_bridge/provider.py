"""A sandbox that one of Harbor's own environment classes starts and stops. The CLI only runs commands in it."""

import asyncio
import base64
import contextlib
import functools
import io
import math
import tarfile
import tempfile
import time
import uuid
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from harbor.constants import MAIN_SERVICE_NAME
from harbor.environments.base import BaseEnvironment, ExecResult
from harbor.models.environment_type import EnvironmentType
from harbor.models.task.config import NetworkPolicy
from harbor.trial.network_policy import merge_extra_allowlists
from harbor.utils.import_path import import_class

from .channel import CliError, ask, current_trial
from .environment import BridgedEnvironment
from .harbor_private import load_environment_class

_EXEC_OPTIONS = {"command", "cwd", "env", "timeout_sec", "user"}
# By trial, then by session.
_sandboxes: dict[str, dict[str, "ProviderMixin"]] = {}


class ProviderEnvironment:
    """What a JobConfig's import_path names. Its `provider` is a name that Harbor knows, or module:Class."""

    def __new__(cls, *, provider: str, **kwargs: Any) -> Any:
        return provider_class(provider)(**kwargs)


@functools.cache
def provider_class(provider: str) -> type["ProviderMixin"]:
    if ":" in provider:
        base = import_class(provider, base=BaseEnvironment, label="environment")
    else:
        base = load_environment_class(EnvironmentType(provider))
    return type(base.__name__, (ProviderMixin, base), {})


class ProviderMixin(BridgedEnvironment):
    """Goes in front of an environment class, which is what `super()` reaches."""

    _cli_attached = False
    _stopping: asyncio.Task[None] | None = None
    _delete = True

    def __init__(self, *, open_hosts: Sequence[str] = (), **kwargs: Any) -> None:
        """`open_hosts` are added to every network policy that restricts the sandbox."""
        self._open_hosts = list(open_hosts)
        baseline = self._widened(kwargs.pop("network_policy", None) or NetworkPolicy())
        phases = [self._widened(policy) for policy in kwargs.pop("phase_network_policies", None) or []]
        super().__init__(network_policy=baseline, phase_network_policies=phases, **kwargs)

    async def set_network_policy(self, network_policy: NetworkPolicy) -> None:
        await super().set_network_policy(self._widened(network_policy))

    async def start(self, force_build: bool) -> None:
        _sandboxes.setdefault(current_trial.get(), {})[self.session_id] = self
        await super().start(force_build)  # type: ignore[safe-super]
        await self.report_start()
        self._cli_attached = True

    async def exec(self, *args: Any, **kwargs: Any) -> ExecResult:
        """The trial's commands go by the CLI, which adds to them. The CLI's own calls belong to no trial's task."""
        # An option beyond Harbor's own means a call that the provider's class makes for itself.
        if self._cli_attached and current_trial.get(None) is not None and kwargs.keys() <= _EXEC_OPTIONS:
            return await self.exec_by_cli(*args, **kwargs)
        return await super().exec(*args, **kwargs)  # type: ignore[safe-super]

    async def download_dir(self, *args: Any, **kwargs: Any) -> None:
        async with self.sole_download():
            await super().download_dir(*args, **kwargs)  # type: ignore[safe-super]

    async def stop(self, delete: bool) -> None:
        self._delete = delete
        if await self._released():
            # Harbor would void the trial for a failure here. stop_sandboxes makes it a warning.
            with contextlib.suppress(Exception):
                await self.stop_now()

    async def stop_service(self, service: str) -> None:
        if service != MAIN_SERVICE_NAME or await self._released():
            await super().stop_service(service)

    async def stop_now(self) -> None:
        self._cli_attached = False
        self._stopping = self._stopping or asyncio.create_task(super().stop(self._delete))  # type: ignore[safe-super]
        await asyncio.shield(self._stopping)

    def _widened(self, policy: NetworkPolicy) -> NetworkPolicy:
        return merge_extra_allowlists(policy, self._open_hosts).policy

    async def _released(self) -> bool:
        """False while a script has yet to run in the sandbox."""
        try:
            self._cli_attached = not await ask("stop", session=self.session_id)
        except CliError:
            self._cli_attached = False
        return not self._cli_attached


def has_sandboxes() -> bool:
    return bool(_sandboxes)


async def stop_sandboxes(trial: str) -> list[str]:
    """Stops what the trial has left. Returns a line for each sandbox that may still be there."""
    sandboxes = _sandboxes.get(trial, {})
    errors = await asyncio.gather(*(sandbox.stop_now() for sandbox in sandboxes.values()), return_exceptions=True)
    _sandboxes.pop(trial, None)
    outcomes = zip(sandboxes, errors, strict=True)
    return [f"The sandbox {name} may still be running: {error}" for name, error in outcomes if error]


async def shell_exec(trial: str, session: str, request: dict[str, Any], seconds: float | None = None) -> dict[str, Any]:
    # Providers each report a timeout in their own way. Ours comes first, and theirs then kills the command.
    try:
        async with asyncio.timeout(seconds):
            result = await _sandboxes[trial][session].exec(
                **request, timeout_sec=math.ceil(seconds) + 1 if seconds else None
            )
    except TimeoutError:
        raise TimeoutError(f"Command timed out after {seconds} seconds") from None
    return {"code": result.return_code, "stdout": result.stdout or "", "stderr": result.stderr or ""}


async def shell_write(trial: str, session: str, files: list[dict[str, Any]]) -> None:
    """One archive, since each call to a provider is a round trip."""
    sandbox = _sandboxes[trial][session]
    target = f"/tmp/.{uuid.uuid4()}.tgz"
    # The files may hold secrets, and the working folder is the run's private one.
    with tempfile.NamedTemporaryFile(dir=Path.cwd(), suffix=".tgz") as packed:
        with tarfile.open(packed.name, "w:gz", compresslevel=1) as archive:
            for file in files:
                content, mode = base64.b64decode(file["base64"]), 0o755 if file["executable"] else 0o644
                entry = tarfile.TarInfo(file["path"].lstrip("/"))
                entry.size, entry.mode, entry.mtime = len(content), mode, int(time.time())
                archive.addfile(entry, io.BytesIO(content))
        await sandbox.upload_file(packed.name, target)
    unpack = f"umask 022; tar -xzf {target} -C /; status=$?; rm -f {target}; exit $status"
    result = await sandbox.exec(unpack, cwd="/", user="root")
    if result.return_code != 0:
        raise RuntimeError(f"Could not write files in the sandbox: {result.stderr or result.stdout}")


async def shell_download(trial: str, session: str, source: str, target: str) -> None:
    await _sandboxes[trial][session].download_file(source, target)
