"""Harbor's verifier, between two calls to the CLI, since Harbor has no hook after it."""

from harbor.models.verifier.result import VerifierResult
from harbor.verifier.verifier import Verifier

from .channel import ask


class ConductedVerifier(Verifier):
    async def verify(self) -> VerifierResult:
        self.override_env.update(await ask("verifierStart", session=self.environment.session_id))
        try:
            return await super().verify()
        finally:
            await ask("verifierEnd")
