"""Runs a verifier again inside its trial, after an error."""

import shutil
from collections.abc import Awaitable, Callable
from typing import Any

from harbor.models.verifier.result import VerifierResult
from harbor.trial.trial import Trial

from .channel import ask
from .harbor_private import wrap_verifiers

Verify = Callable[..., Awaitable[VerifierResult]]


def retry_verifier(trial: Trial) -> None:
    """The CLI decides after each start, by the rules that decide the outcome. Each has the whole time limit."""

    def with_retries(verify: Verify) -> Verify:
        async def until_judged(**options: Any) -> VerifierResult:
            while True:
                await ask("verifierBegins", agent_raised=trial.result.exception_info is not None)
                try:
                    result = await verify(**options)
                except Exception as error:
                    if not await again(None, error):
                        raise
                else:
                    if not await again(result, None):
                        return result
                shutil.rmtree(trial.paths.verifier_dir, ignore_errors=True)
                trial.paths.verifier_dir.mkdir()

        return until_judged

    async def again(result: VerifierResult | None, error: Exception | None) -> Any:
        return await ask(
            "verifierAgain",
            verifier_result=result and result.model_dump(mode="json"),
            exception_info=error and {"exception_type": type(error).__name__, "exception_message": str(error)},
        )

    wrap_verifiers(trial, with_retries)
