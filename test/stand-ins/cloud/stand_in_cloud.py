"""A cloud provider's environment class. Like the real ones, it knows its sandboxes only through an API (index.ts)."""

import asyncio
import json
import os
import urllib.request

from harbor.environments.base import BaseEnvironment, ExecResult
from harbor.environments.capabilities import EnvironmentCapabilities
from harbor.environments.definition import require_agent_environment_definition


class Cloud(BaseEnvironment):
    @staticmethod
    def type():
        return "stand-in"

    @classmethod
    def preflight(cls):
        if not os.environ.get("STAND_IN_API_KEY"):
            raise SystemExit("The stand-in cloud requires STAND_IN_API_KEY to be set.")

    @property
    def capabilities(self):
        return EnvironmentCapabilities(
            disable_internet=True,
            network_allowlist=True,
            network_allowlist_hostnames=True,
            network_allowlist_wildcard_hostnames=True,
            network_allowlist_ipv4_addresses=True,
        )

    def _validate_definition(self):
        require_agent_environment_definition(self.environment_dir, docker_image=self.task_env_config.docker_image)

    async def start(self, force_build):
        await self._api("create", context=self.environment_dir, policy=self.network_policy.model_dump(mode="json"))
        await self.ensure_dirs(self._mount_targets(writable_only=True))

    async def stop(self, delete):
        await self._api("delete")

    async def exec(self, command, cwd=None, env=None, timeout_sec=None, user=None):
        request = {
            "command": command,
            "cwd": cwd or self.task_env_config.workdir,
            "env": self._merge_env(env),
            "timeoutSec": timeout_sec,
        }
        result = await self._api("exec", request={key: value for key, value in request.items() if value})
        return ExecResult(stdout=result["stdout"], stderr=result["stderr"], return_code=result["code"])

    async def upload_file(self, source_path, target_path):
        await self._api("uploadFile", source=source_path, target=target_path)

    async def upload_dir(self, source_dir, target_dir):
        await self._api("uploadDir", source=source_dir, target=target_dir)

    async def download_file(self, source_path, target_path):
        await self._api("downloadFile", source=source_path, target=target_path)

    async def download_dir(self, source_dir, target_dir):
        await self._api("downloadDir", source=source_dir, target=target_dir)

    async def _api(self, method, **params):
        body = json.dumps({"method": method, "id": self.session_id, **params}, default=str).encode()
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        reply = await asyncio.to_thread(lambda: json.load(direct.open(os.environ["STAND_IN_URL"], body)))
        if "error" in reply:
            raise RuntimeError(reply["error"])
        return reply.get("result")
