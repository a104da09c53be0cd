"""Ends this process soon after the CLI, even if an agent blocks the event loop or ignores being cancelled."""

import os
import signal
import threading
import time
from collections.abc import Callable

# A provider's sandbox costs money until it is stopped, so that is worth waiting for.
PROVIDER_SECONDS = 120


def follow_parent(has_sandboxes: Callable[[], bool]) -> None:
    def watch(parent: int) -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        give_up_at = time.monotonic() + PROVIDER_SECONDS
        while has_sandboxes() and time.monotonic() < give_up_at:
            time.sleep(0.5)
        os.killpg(os.getpid(), signal.SIGKILL)

    threading.Thread(target=watch, args=(os.getppid(),), daemon=True).start()
