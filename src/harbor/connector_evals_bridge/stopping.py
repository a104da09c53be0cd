"""Ends an agent early, in the way that Harbor's own time limit does, so that its work is still judged."""

import asyncio
import contextlib
import functools
from collections.abc import Awaitable, Callable, Iterator
from typing import Any

from harbor.agents.base import BaseAgent

Work = Callable[..., Awaitable[Any]]

_stopped: dict[str, bool] = {}
_limits: dict[str, asyncio.Timeout] = {}


@contextlib.contextmanager
def stoppable(name: str, agent: BaseAgent) -> Iterator[None]:
    _stopped[name] = False
    for method in ("run", "resume", "load"):
        setattr(agent, method, _limited(name, getattr(agent, method)))
    try:
        yield
    finally:
        del _stopped[name]


async def stop_agent(name: str) -> None:
    if _stopped.get(name) is False:
        _stopped[name] = True
        if name in _limits:
            _limits[name].reschedule(0)


def _limited(name: str, work: Work) -> Work:
    @functools.wraps(work)
    async def within_limit(*args: Any, **kwargs: Any) -> Any:
        # An agent's `resume` may call its `run`.
        if name in _limits:
            return await work(*args, **kwargs)
        if _stopped[name]:
            raise TimeoutError
        async with asyncio.timeout(None) as limit:
            _limits[name] = limit
            try:
                return await work(*args, **kwargs)
            finally:
                del _limits[name]

    return within_limit
