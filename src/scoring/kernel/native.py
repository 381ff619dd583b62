"""The mark of a function that becomes plain C."""

from typing import TypeVar

Function = TypeVar("Function")


def native(function: Function) -> Function:
    """An inline C function that needs no GIL and cannot raise. setup.py expands this mark."""
    raise ImportError(
        "plystorm.scoring.kernel runs only compiled: use plystorm.scoring.catalog.new_search"
    )
