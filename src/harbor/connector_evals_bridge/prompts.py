"""Gets an instruction to a harness unchanged.

Harbor puts it into an argument or a variable, which Linux limits to 128 kB, and a harness may add quotes to an
argument. Here it goes by standard input.
"""

import re
import shlex
import tempfile
import uuid
from pathlib import Path
from typing import Any, ClassVar

from harbor.agents.installed.base import BaseInstalledAgent
from harbor.environments.base import BaseEnvironment
from harbor.models.task import task

_DATASET_MARKER = re.compile(r"\s*(<!--.*canary.*-->|#.*(canary (GUID|string)|canary.*\w{8}(-\w{4}){3}-\w{12}))", re.I)
_strip_canary = task.strip_canary

Variables = dict[str, str]
Launch = tuple[str, Variables, str]


def keep_first_lines() -> None:
    """Harbor drops leading blank lines, and takes any first heading with the word "canary" for a dataset's marker."""
    task.strip_canary = lambda text: _strip_canary(text) if _DATASET_MARKER.match(text) else text


class PromptByStdin(BaseInstalledAgent):
    # Replaces the prompt, where that is the last argument of Harbor's command.
    stdin_argument: ClassVar[str] = ""
    _prompt: str | None = None

    def render_instruction(self, instruction: str) -> str:
        self._prompt = super().render_instruction(instruction)
        return self._prompt

    def reading_stdin(self, prompt: str, command: str, env: Variables) -> Launch | None:
        """If Harbor's command starts the harness: one that reads standard input, its variables, and that input."""
        before, found, after = command.partition(f" -- {shlex.quote(prompt)} 2>&1 </dev/null ")
        return (f"{before} {self.stdin_argument} 2>&1 {after}", env, prompt) if found else None

    async def exec_as_agent(
        self,
        environment: BaseEnvironment,
        command: str,
        env: Variables | None = None,
        cwd: str | None = None,
        timeout_sec: int | None = None,
    ) -> Any:
        if self._prompt is not None and (launch := self.reading_stdin(self._prompt, command, env or {})):
            command, env, text = launch
            path = await _upload(environment, text)
            # The file stays where it belongs to another user than the agent's.
            command = f"{{ rm -f {path} 2>/dev/null; {command}; }} < {path}"
        return await super().exec_as_agent(environment, command, env, cwd, timeout_sec)


async def _upload(environment: BaseEnvironment, text: str) -> str:
    target = f"/tmp/.prompt-{uuid.uuid4().hex}"
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "prompt")
        source.write_bytes(text.encode())
        source.chmod(0o644)
        await environment.upload_file(source, target)
    return target
