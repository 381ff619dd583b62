"""Lets NumPy's and pandas's values stand for Python's, without importing either."""

from typing import Any

_LEVELS = 4
"""Enough for a request's fields, a board's rows and their cells."""
_PLAIN = frozenset({str, int, bool, float, type(None)})


def plain(value: Any, levels: int = _LEVELS) -> Any:
    """Arrays and Series become lists, and their scalars numbers, booleans or text."""
    kind = type(value)
    if kind in _PLAIN or not levels:
        return value
    if kind is dict:
        if _PLAIN.issuperset(map(type, value.values())):
            return value
        return {name: plain(each, levels - 1) for name, each in value.items()}
    if kind is list or kind is tuple:
        if _PLAIN.issuperset(map(type, value)):
            return value
        return kind(plain(each, levels - 1) for each in value)
    return plain(value.tolist(), levels - 1) if hasattr(value, "tolist") else value
