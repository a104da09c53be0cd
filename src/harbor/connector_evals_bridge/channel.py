"""Calls in both directions between this process and the CLI, as JSON lines on standard input and output."""

import asyncio
import contextlib
import contextvars
import itertools
import json
import os
import sys
from collections.abc import Awaitable, Callable
from typing import Any

Handler = Callable[..., Awaitable[Any]]

current_trial: contextvars.ContextVar[str] = contextvars.ContextVar("current_trial")

# The channel takes standard output for itself, so that a library's print cannot corrupt it.
_output = os.fdopen(os.dup(1), "w", encoding="ascii")
os.dup2(2, 1)
_ids = itertools.count()
_waiting: dict[int, asyncio.Future[Any]] = {}
_serving: dict[int, asyncio.Task[None]] = {}
_closed = asyncio.Event()


class CliError(RuntimeError):
    """The CLI could not do what a trial asked of it."""


async def ask(method: str, **params: Any) -> Any:
    """Call the CLI on behalf of the current trial. Cancelling this aborts the work there."""
    if _closed.is_set():
        raise CliError("The CLI is gone")
    call_id = next(_ids)
    _waiting[call_id] = asyncio.get_running_loop().create_future()
    _send({"id": call_id, "trial": current_trial.get(), "method": method, "params": params})
    try:
        return await _waiting[call_id]
    except asyncio.CancelledError:
        _send({"cancel": call_id})
        raise
    finally:
        del _waiting[call_id]


async def serve(handlers: dict[str, Handler]) -> None:
    """Answer calls until the CLI closes the pipe or dies, and then let every trial stop its sandbox."""
    reader = asyncio.StreamReader(limit=2**30)
    await asyncio.get_running_loop().connect_read_pipe(lambda: asyncio.StreamReaderProtocol(reader), sys.stdin)
    while (line := await reader.readline()).endswith(b"\n"):
        message = json.loads(line)
        if "method" in message:
            _serving[message["id"]] = asyncio.create_task(_answer(handlers[message["method"]], message))
        elif "cancel" in message:
            if task := _serving.get(message["cancel"]):
                # Scheduled, so that a task that has not begun yet begins, and so replies.
                asyncio.get_running_loop().call_soon(task.cancel)
        else:
            _settle(message)
    _closed.set()
    for call_id in _waiting:
        _settle({"id": call_id, "error": "The CLI is gone"})
    for task in _serving.values():
        task.cancel()
    await asyncio.gather(*_serving.values(), return_exceptions=True)


async def _answer(handler: Handler, message: dict[str, Any]) -> None:
    try:
        _send({"id": message["id"], "result": await handler(**message["params"])})
    except (Exception, SystemExit, asyncio.CancelledError) as error:
        _send({"id": message["id"], "error": str(error) or type(error).__name__})
    finally:
        del _serving[message["id"]]


def _settle(reply: dict[str, Any]) -> None:
    future = _waiting.get(reply["id"])
    if future is None or future.done():
        return
    if "error" in reply:
        future.set_exception(CliError(reply["error"]))
    else:
        future.set_result(reply.get("result"))


def _send(message: dict[str, Any]) -> None:
    with contextlib.suppress(BrokenPipeError):
        _output.write(json.dumps(message) + "\n")
        _output.flush()
