"""Keeps the agent's modules out of the Python of a verifier that stands apart, except where a check asks for them."""

import os
import site
import sys
from importlib.machinery import PathFinder

ASIDE = os.environ.get("CONNECTOR_EVALS_ASIDE")
agent_files: "set[bytes]" = set()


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


class AgentPackagesLast:
    """A module of the agent's that a check has imported gets those of the agent's packages that the verifier lacks."""

    def __init__(self, folders: "list[str]") -> None:
        self.folders = folders

    def find_spec(self, name: str, path: object = None, target: object = None) -> object:
        spec = PathFinder.find_spec(name, self.folders) if path is None else None
        if spec is None:
            return None
        frame = sys._getframe()
        while frame.f_back and not is_agents(frame.f_code.co_filename):
            frame = frame.f_back
        if not is_agents(frame.f_code.co_filename):
            return None
        folders, self.folders = self.folders, []
        for folder in folders:
            site.addsitedir(folder)
        return spec


def agent_packages() -> "list[str]":
    version = f"python{sys.version_info.major}.{sys.version_info.minor}"
    homes = [os.path.expanduser("~/.local"), sys.prefix, "/usr/local"]
    folders = [f"{ASIDE}{home}/lib/{version}/{kind}-packages" for home in homes for kind in ("site", "dist")]
    return [folder for folder in folders if os.path.isdir(folder)]


def is_agents(file: str) -> bool:
    if not agent_files:
        with open(f"{ASIDE}.list", "rb") as listing:
            agent_files.update(listing.read().split(b"\0"))
    # A name such as <string> is no path, whatever the agent has left in the working folder.
    return not file.startswith("<") and os.fsencode(os.path.realpath(file)) in agent_files


def add_agent_packages(script: "str | None") -> None:
    """A script of the agent's needs what the agent installed for it, even in place of the verifier's own."""
    folders = agent_packages()
    if folders and script and is_agents(script):
        sys.path[:0] = folders
        for folder in folders:
            site.addsitedir(folder)
    elif folders:
        sys.meta_path.append(AgentPackagesLast(folders))  # type: ignore[arg-type]


if ASIDE and getattr(sys, "argv", None):
    has_script = sys.argv[0] not in ("", "-", "-c", "-m")
    if not has_script:
        sys.meta_path.insert(0, WorkingFolderLast())  # type: ignore[arg-type]
    add_agent_packages(sys.argv[0] if has_script else None)
