"""Loads a compiled search when it is first needed."""

from importlib import import_module
from types import ModuleType

from plystorm.errors import SetupError


def load_kernel(name: str) -> ModuleType:
    try:
        return import_module(f"plystorm.scoring.{name}")
    except ModuleNotFoundError as error:
        raise SetupError(
            "Plystorm's search is not compiled. Install the package with pip, "
            "or run `make run` in a checkout."
        ) from error
