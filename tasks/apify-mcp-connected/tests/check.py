from pathlib import Path

from connector_evals import answer
from rewardkit import criterion

TOOLS = ["search-actors", "fetch-actor-details", "call-actor"]


@criterion(description="The list has the tools that find, show and run Actors")
def lists_the_tools(workspace: Path) -> bool:
    # Harnesses put the server's name before a tool's, and some turn hyphens into underscores.
    names = answer(workspace / "tools.txt").replace("_", "-").split()
    return all(any(name.endswith(tool) for name in names) for tool in TOOLS)
