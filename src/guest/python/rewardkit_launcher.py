"""Runs Reward Kit without its slowest import, and records whose fault it is when a run raises."""

import gc
import importlib
import json
import os
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

from rewardkit_faults import Fault, classify, watch_connections

FAULT_FILE = Path("/logs/verifier/check-fault.json")
MAX_MESSAGE = 2000


def main() -> None:
    FAULT_FILE.unlink(missing_ok=True)
    faults: list[Fault] = []
    try:
        import_rewardkit()
        watch(faults)
        watch_connections()
        importlib.import_module("rewardkit.__main__").main()
    except (Exception, SystemExit) as error:
        if isinstance(error, SystemExit) and not error.code:
            raise
        # A trial that could not be judged in full is an error, whatever its other criteria found.
        faults.sort(key=lambda fault: fault.cause == "answer")
        report(faults[0] if faults else Fault("cannot-start", error))
        raise


def import_rewardkit() -> None:
    """litellm takes seconds to import, and only model judges use it."""
    os.environ.setdefault("LITELLM_LOCAL_MODEL_COST_MAP", "True")
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    deferred = ModuleType("litellm")

    def load(name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return getattr(importlib.import_module("litellm"), name)

    deferred.__getattr__ = load  # type: ignore[method-assign]
    sys.modules["litellm"] = deferred
    # What an import makes lives to the end, and searching it for garbage would be a quarter of a check's time.
    gc.disable()
    try:
        importlib.import_module("rewardkit")
    finally:
        gc.freeze()
        gc.enable()
        del sys.modules["litellm"]


def watch(faults: list[Fault]) -> None:
    """Reward Kit raises only the first failure, under another type, so each is noted where it happens."""
    reward: Any = importlib.import_module("rewardkit.reward")
    runner: Any = importlib.import_module("rewardkit.runner")

    discover, evaluate = runner.discover, reward.Reward._eval_criterion

    def watched_discover(tests_dir: str, workspace: str) -> list[Any]:
        opened = watch_files()
        try:
            rewards: list[Any] = discover(tests_dir, workspace=workspace)
        except Exception as error:
            # A check that has read the answer as it loads raises on a malformed one, just as a criterion does.
            read = any(path.is_relative_to(workspace) for path in opened)
            faults.append(classify(error, Path(workspace), otherwise="answer" if read else "cannot-start"))
            raise
        if not rewards:
            raise ValueError(f"{tests_dir} has no criteria. Add a check.py that defines or calls one.")
        return rewards

    def watched_evaluate(self: Any, index: int, criterion: Any, workspace: Path) -> Any:
        try:
            return evaluate(self, index, criterion, workspace)
        except Exception as error:
            faults.append(classify(error.__cause__ or error, workspace, otherwise="answer"))
            raise

    def watched_judge(judge: Callable[..., Any]) -> Callable[..., Any]:
        async def run(*args: Any, **kwargs: Any) -> Any:
            try:
                return await judge(*args, **kwargs)
            except Exception as error:
                faults.append(Fault("unreachable", error))
                raise

        return run

    runner.discover, reward.Reward._eval_criterion = watched_discover, watched_evaluate
    reward.arun_llm, reward.arun_agent = watched_judge(reward.arun_llm), watched_judge(reward.arun_agent)


def watch_files() -> set[Path]:
    """Fills with the files that are opened from now on."""
    opened: set[Path] = set()

    def note(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and isinstance(arguments[0], str | Path):
            opened.add(Path(os.path.abspath(arguments[0])))

    sys.addaudithook(note)
    return opened


def report(fault: Fault) -> None:
    error = fault.error
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    message = "".join(traceback.format_exception_only(error)).strip()
    if len(message) > MAX_MESSAGE:
        # Cut between words, since the scrub would not know half a secret.
        message = message[:MAX_MESSAGE].rpartition(" ")[0]
    FAULT_FILE.parent.mkdir(parents=True, exist_ok=True)
    FAULT_FILE.write_text(json.dumps({"cause": fault.cause, "message": message}))


if __name__ == "__main__":
    main()
