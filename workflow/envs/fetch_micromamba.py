"""Install micromamba from conda-forge into a folder, on a machine with no conda tool."""

import asyncio
import sys

from rattler import VirtualPackage, install, solve


async def fetch(prefix: str) -> None:
    packages = await solve(
        ["conda-forge"], ["micromamba>=2"], virtual_packages=VirtualPackage.detect()
    )
    await install(packages, target_prefix=prefix, show_progress=False)


asyncio.run(fetch(sys.argv[1]))
