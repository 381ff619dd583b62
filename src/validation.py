"""Checks a setting's or a file's values against a dataclass, and words what is wrong."""

import re
from dataclasses import fields, is_dataclass
from typing import Any, TypeVar

import msgspec

T = TypeVar("T")

_KINDS = {
    "int": "a whole number",
    "float": "a number",
    "str": "text",
    "bool": "true or false",
    "array": "a list",
    "object": "a JSON object",
}


def validated(values: object, kind: type[T], *, allow_unknown: bool = False) -> T:
    """Raises ValueError, which names the field. It echoes no value, as that may be a password."""
    try:
        record = msgspec.convert(values, kind)
    except msgspec.ValidationError as error:
        cause, _, place = str(error).partition(" - at ")
        cause = re.sub(r"^Expected (.*?)(, got .*)?$", r"must be \1", cause)
        cause = cause.replace("Object missing required field", "has no field")
        cause = re.sub(r"`(\w+)( \| null)?`", lambda name: _KINDS.get(name[1], name[1]), cause)
        subject = place.strip("`$.") or "it"
        joint = " " if cause.startswith(("must", "has")) else ": "
        raise ValueError(subject + joint + cause) from None
    if not allow_unknown:
        _refuse_unknown(values, record)
    return record


def _refuse_unknown(values: Any, record: Any) -> None:
    known = [each.name for each in fields(record)]
    for name, value in values.items():
        if name not in known:
            from difflib import get_close_matches  # only a mistake pays for the import

            nearest = get_close_matches(name.lower(), known, n=1)
            hint = f"did you mean {nearest[0]!r}?" if nearest else f"known: {', '.join(known)}"
            raise ValueError(f"unknown setting {name!r}; {hint}")
        if isinstance(value, dict) and is_dataclass(inner := getattr(record, name)):
            _refuse_unknown(value, inner)
