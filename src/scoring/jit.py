"""Numba, taught `plystorm.bits` and set to keep what it compiles under the home folder."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar, cast

import numba
from numba.extending import intrinsic, overload

from plystorm import bits
from plystorm.settings import home_folder

F = TypeVar("F", bound=Callable[..., Any])

FAST = {"fastmath": True, "error_model": "numpy"}


@contextmanager
def caching() -> Iterator[None]:
    """If the folder cannot be written, Numba turns to places of its own."""
    before, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(home_folder() / "compiled")
    try:
        yield
    finally:
        numba.config.CACHE_DIR = before


def compiled(function: F) -> F:
    """To run without the GIL. It is compiled at its first call."""
    with caching():
        return cast(F, numba.njit(function, nogil=True, cache=True, **FAST))


def inlined(function: F) -> F:
    return cast(F, numba.njit(function, forceinline=True, **FAST))


def typed_intrinsic(typing: Callable[..., Any]) -> Any:
    return intrinsic(typing)


@typed_intrinsic
def _popcount(_: Any, number: Any) -> Any:
    return numba.int64(numba.int64), lambda _c, builder, _s, values: builder.ctpop(values[0])


def _shift(number: int, places: int) -> Any:
    if not -64 < places < 64:
        return 0
    return number << places if places >= 0 else numba.int64(numba.uint64(number) >> -places)


overload(bits.signed)(lambda number: lambda number: numba.int64(number))
overload(bits.shift, strict=False)(lambda number, places: _shift)
overload(bits.popcount)(lambda bits: lambda bits: _popcount(bits))
overload(bits.lowest_bit)(lambda bits: lambda bits: _popcount((bits & -bits) - 1))
