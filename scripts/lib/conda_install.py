"""conda_install.py PREFIX PACKAGE...: installs from conda-forge, with no conda and no root."""

import asyncio
import sys

from rattler import VirtualPackage, install, solve


async def fetch(prefix: str, packages: list[str]) -> None:
    records = await solve(["conda-forge"], packages, virtual_packages=VirtualPackage.detect())
    await install(records, prefix, show_progress=sys.stderr.isatty())


if __name__ == "__main__":
    asyncio.run(fetch(sys.argv[1], sys.argv[2:]))
