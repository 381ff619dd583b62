"""A position given on the command line, which may be a record or the name of a file."""

import os
from collections.abc import Mapping
from itertools import islice
from pathlib import Path
from typing import Any

from plystorm.formats.reading.reader import Defaults
from plystorm.formats.reading.source import InputFormat, Source
from plystorm.protocol.values import bad_message
from plystorm.settings import Limits


def read_argument(
    fields: Mapping[str, Any], limits: Limits, form: InputFormat | None = None
) -> dict[str, Any]:
    """The request's fields. Text that is a position is never taken for a file's name."""
    position = {name: fields[name] for name in ("board", "moves") if name in fields}
    defaults = Defaults({name: fields[name] for name in fields.keys() - position}, limits)
    entry, path = defaults.entry(1, position), fields.get("board", "")
    if os.path.isfile(path) and not defaults.request(entry):  # noqa: PTH113 - any text is safe here
        entries = list(islice(Source(Path(path), defaults, form), 2))
        if len(entries) != 1:
            held = "several positions, which `plystorm analyze` takes" if entries else "no position"
            raise bad_message(f"the file holds {held}")
        if "moves" in position:
            raise bad_message("--moves cannot go with a file")
        entry = entries[0]
        entry.error = entry.error and entry.locate(entry.error)
    if entry.error:
        raise entry.error
    return {name: value for name, value in entry.fields.items() if name != "id"}
