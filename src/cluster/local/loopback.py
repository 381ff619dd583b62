"""Keeps Storm off the network, with a preloaded library that binds its sockets to loopback."""

import os
import subprocess
import sys
from collections.abc import Iterable
from ipaddress import ip_address
from pathlib import Path

from plystorm.cluster.local.processes import ClusterProcess
from plystorm.cluster.local.programs import java
from plystorm.errors import SetupError

FOLDER = Path(__file__).parent
"""Where setup.py puts the library, on Linux only."""


def environment() -> dict[str, str]:
    """What preloads the library, if there is one. LD_PRELOAD cannot hold a path with spaces."""
    library = next(FOLDER.glob("_loopback.*so"), None)
    if library is None:
        return {}
    ours = {"LD_PRELOAD": library.name, "LD_LIBRARY_PATH": str(FOLDER)}
    return {name: ":".join(filter(None, [ours[name], os.environ.get(name)])) for name in ours}


def require() -> None:
    """Raises SetupError unless Java loads the library. The loader itself only warns."""
    if not (preload := environment()):
        linux = sys.platform == "linux"
        raise refusal("its library is missing, so install again" if linux else "that needs Linux")
    done = subprocess.run(
        [java(), "-version"], env=os.environ | preload, capture_output=True, text=True
    )
    if done.returncode or any("ld.so" in x and "_loopback" in x for x in done.stderr.splitlines()):
        raise refusal(f"Java does not load the library in {FOLDER}")


def exposed(members: Iterable[ClusterProcess]) -> list[str]:
    """A phrase for each socket that listens beyond loopback."""
    return [
        f"{member.name} listens on {host}:{port}"
        for member in members
        for host, port in member.listening()
        if not ip_address(host.removeprefix("::ffff:")).is_loopback
    ]


def refusal(reason: str) -> SetupError:
    return SetupError(
        f"The cluster cannot be kept on loopback: {reason}. Whoever reaches Storm can run code"
        " on this machine. Use Docker Compose, or give --insecure behind a firewall."
    )
