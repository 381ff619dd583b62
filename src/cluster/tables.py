"""Removing the table files that the search bolts of a deployment leave behind."""

import re
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from plystorm.cluster.processes import Member

DEPLOYMENT = "plystorm.deployment"
"""The key of the deployment's id in the topology's configuration."""


def remove_table(deployment: str) -> None:
    if re.fullmatch(r"[\w-]+", deployment):
        for folder in ("/dev/shm", tempfile.gettempdir()):
            with suppress(OSError):
                Path(folder, f"plystorm-{deployment}.table").unlink()


def deployments_in_use(members: Iterable[Member]) -> set[str]:
    """Those whose tables are mapped. This finds one that `sparse submit` made, too."""
    deployments = set()
    for member in members:
        with suppress(OSError):
            maps = Path(f"/proc/{member.pid}/maps").read_text(errors="replace")
            deployments.update(re.findall(r"/plystorm-([\w-]+)\.table$", maps, re.MULTILINE))
    return deployments
