"""Keeps the agent's modules out of the Python of a verifier that stands apart, except where a check asks for them."""

import os
import sys
from importlib.machinery import PathFinder

ASIDE = os.environ.get("CONNECTOR_EVALS_ASIDE")


class WorkingFolderLast:
    """`python -c` and `python -m` search the working folder first, where the agent may have left a json.py."""

    def __init__(self) -> None:
        self.folder = os.getcwd()
        self.length = len(sys.path)

    def find_spec(self, name: str, path: object = None, target: object = None) -> object:
        # Python adds the folder only after this file has run.
        if self.length and len(sys.path) > self.length and sys.path[0] in ("", self.folder):
            self.length = 0
            del sys.path[0]
        # The standard library tries modules that this platform lacks, such as msvcrt.
        if self.length or path is not None or name in getattr(sys, "stdlib_module_names", ()):
            return None
        return None if PathFinder.find_spec(name) else PathFinder.find_spec(name, [self.folder])


def add_agent_packages(aside: str, script: str) -> None:
    """A script of the agent's needs what the agent installed for it."""
    import glob
    import site

    version = f"python{sys.version_info.major}.{sys.version_info.minor}"
    homes = [os.path.expanduser("~/.local"), sys.prefix, "/usr/local"]
    folders = [found for home in homes for found in glob.glob(f"{aside}{home}/lib/{version}/*-packages")]
    if not folders:
        return
    with open(f"{aside}.list", "rb") as listing:
        if os.fsencode(os.path.realpath(script)) not in listing.read().split(b"\0"):
            return
    sys.path[:0] = folders
    for folder in folders:
        site.addsitedir(folder)


if ASIDE and getattr(sys, "argv", None):
    if sys.argv[0] in ("", "-", "-c", "-m"):
        sys.meta_path.insert(0, WorkingFolderLast())  # type: ignore[arg-type]
    elif not sys.argv[0].startswith(("/tests/", "/opt/connector-evals/")):
        add_agent_packages(ASIDE, sys.argv[0])
