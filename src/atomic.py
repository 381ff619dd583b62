"""Writes a file whole or not at all."""

import os
from functools import partial
from pathlib import Path


def write_whole(path: Path, content: bytes, mode: int = 0o666) -> None:
    """After a crash or a power cut, the file has either all of its old content or all of this."""
    draft = path.with_name(path.name + ".writing")
    with open(draft, "wb", opener=partial(os.open, mode=mode)) as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)
