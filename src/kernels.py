"""Loads compiled code when it is first needed."""

from importlib import import_module
from types import ModuleType

from plystorm.errors import SetupError


def load_kernel(name: str, package: str = "scoring") -> ModuleType:
    try:
        return import_module(f"plystorm.{package}.{name}")
    except ModuleNotFoundError as error:
        raise SetupError(
            "Plystorm's search is not compiled. Install the package with pip, "
            "or run `make run` in a checkout."
        ) from error
