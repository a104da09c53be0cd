"""Harbor's verifier, between two calls to the CLI, since Harbor has no hook after it."""

from typing import Any

from harbor.models.task.task import Task
from harbor.models.task.verifier_mode import resolve_verifier_environment_definition
from harbor.models.verifier.result import VerifierResult
from harbor.verifier.verifier import Verifier

from .channel import ask


class HookedVerifier(Verifier):
    def __init__(self, *, task: Task, step_name: str | None = None, **kwargs: Any) -> None:
        # Harbor tells only its built-in verifier that a separate image already holds the tests.
        step = next((step for step in task.config.steps or [] if step.name == step_name), None)
        separate = resolve_verifier_environment_definition(task.config, task.paths, step)
        bundled = separate is not None and separate.bundled_tests
        super().__init__(task=task, step_name=step_name, skip_tests_upload=bundled, **kwargs)

    async def verify(self) -> VerifierResult:
        self.override_env.update(await ask("verifierStart", session=self.environment.session_id))
        try:
            return await super().verify()
        finally:
            await ask("verifierEnd")
