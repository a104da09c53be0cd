"""Whose fault an exception in a check is. It goes by type and place, never by text, which an agent can influence."""

import os
import sys
import threading
import traceback
from pathlib import Path
from typing import Any, Literal, NamedTuple

Cause = Literal["answer", "cannot-start", "unreachable"]

# Only a module that is already loaded can have raised, so none is imported.
NETWORK_ERRORS = {
    "builtins": ["ConnectionError", "TimeoutError"],
    "socket": ["gaierror"],
    "ssl": ["SSLError"],
    "http.client": ["IncompleteRead", "BadStatusLine"],
    "urllib.error": ["URLError"],
    "urllib3.exceptions": ["MaxRetryError", "ProtocolError", "TimeoutError"],
    "requests": ["ConnectionError", "Timeout"],
    "httpx": ["NetworkError", "TimeoutException", "ProxyError", "RemoteProtocolError"],
    "aiohttp": ["ClientConnectionError"],
}
REFUSALS = {401, 402, 403, 407, 408, 429}
LOOPBACK = {"localhost", "127.0.0.1", "0.0.0.0", "::1"}

# Each criterion runs in one thread.
last_connection = threading.local()


class Fault(NamedTuple):
    cause: Cause
    error: BaseException


def watch_connections() -> None:
    """A loopback port that does not lead to the gateway is for a server that the agent was to start."""
    gateway = os.environ.get("CONNECTOR_EVALS_GATEWAY_PORTS", "").split(",")

    def note(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "socket.connect" and isinstance(arguments[1], tuple):
            host, port = arguments[1][:2]
            last_connection.inside = host in LOOPBACK and str(port) not in gateway
        elif event == "socket.getaddrinfo":
            last_connection.inside = False

    sys.addaudithook(note)


def classify(error: BaseException, workspace: Path, otherwise: Cause) -> Fault:
    files = [frame.f_code.co_filename for frame, _ in traceback.walk_tb(error.__traceback__)]
    if is_about_workspace(error, files, workspace):
        return Fault("answer", error)
    silence: Cause = "answer" if getattr(last_connection, "inside", False) else "unreachable"
    current: BaseException | None = error
    while current is not None:
        if (status := status_of(current)) is not None:
            return Fault(silence if status in REFUSALS or status >= 500 else otherwise, error)
        if is_network_error(current):
            return Fault(silence, error)
        current = current.__cause__
    return Fault("cannot-start" if is_broken_check(error, files) else otherwise, error)


def is_about_workspace(error: BaseException, files: list[str], workspace: Path) -> bool:
    """A check may read the answer as it loads, or import and run code that the agent wrote."""
    if isinstance(error, ModuleNotFoundError) and str(workspace) in sys.path:
        return True
    places = [*files, getattr(error, "filename", None), getattr(error, "path", None)]
    return any(isinstance(place, str) and Path(place).is_relative_to(workspace) for place in places)


def status_of(error: BaseException) -> int | None:
    """urllib and aiohttp keep the status on the error; requests and httpx on its response."""
    status = getattr(error, "status", None) or getattr(getattr(error, "response", None), "status_code", None)
    return status if isinstance(status, int) else None


def is_network_error(error: BaseException) -> bool:
    return any(
        isinstance(error, getattr(sys.modules.get(module), name, ()))
        for module, names in NETWORK_ERRORS.items()
        for name in names
    )


def is_broken_check(error: BaseException, files: list[str]) -> bool:
    if isinstance(error, SyntaxError):
        # Parsing a malformed answer, as XML or as a Python literal, raises this too, but names no file.
        return os.path.isfile(error.filename or "")
    if isinstance(error, KeyError):
        return files[-1:] == [type(os.environ).__getitem__.__code__.co_filename]
    # An unbound local is what a search through the answer leaves when it finds nothing.
    return isinstance(error, ImportError) or type(error) is NameError
