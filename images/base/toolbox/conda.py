"""Usage: conda.py SPECS_FILE PREFIX. Installs conda-forge packages, with no conda."""

import asyncio
import os
import sys
from pathlib import Path

from rattler import VirtualPackage, install, solve


async def main(specs: Path, prefix: str) -> None:
    records = await solve(["conda-forge"], specs.read_text().split(), virtual_packages=VirtualPackage.detect())
    await install(records, prefix, show_progress=False)


asyncio.run(main(Path(sys.argv[1]), sys.argv[2]))
# py-rattler's threads can still call into Python while it shuts down, which aborts an install that has succeeded.
os._exit(0)
