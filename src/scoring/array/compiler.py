"""Compiles an ArrayGame's rules with Numba, into one function that the kernel can call."""

import re
import threading
from collections.abc import Sequence
from ctypes import c_int64
from functools import cache
from pathlib import Path
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

import numba
import numpy
from numba import carray

from plystorm import bits
from plystorm.games.array_game import COMPILED_METHODS, MOST_MOVES, ArrayGame
from plystorm.games.own.declared import has_symmetries
from plystorm.games.own.digest import digest_of, is_library
from plystorm.scoring import jit
from plystorm.scoring.jit import caching, typed_intrinsic

PLAY, EVALUATE, SYMMETRIC, UNLISTED = 1, 2, 4, 32
"""As in rules_types.pxd."""

_NUMBERS = numba.types.CPointer(numba.int64)
_SIGNATURE = numba.int64(_NUMBERS, numba.int64, numba.int64, numba.int64, _NUMBERS, _NUMBERS)
_OWN_FILES = bits.__file__, jit.__file__, __file__
_lock = threading.Lock()

rules: Any = None
"""Each game's copy of `_advance` finds its own compiled methods here."""


class Compiled(NamedTuple):
    function: Any
    """Its `address` holds while it lives."""
    digest: str
    """Of all the code and constants that went into it, but for `symmetric`."""

    def image(self, state: Sequence[int], number: int) -> tuple[int, ...] | None:
        """What the compiled `symmetric` gives. None if it fails, or the rules fail after it."""
        image, out, found = ((c_int64 * size)() for size in (len(state), MOST_MOVES, 3))
        image[:] = list(state)
        failed = self.function.ctypes(image, len(state), number, SYMMETRIC, out, found)
        return None if failed else tuple(image)


def compile_rules(game: type[ArrayGame]) -> Compiled | str:
    """Or says why they do not compile. Either is remembered."""
    with _lock:
        return _compile(game)


@cache
def _compile(game: type[ArrayGame]) -> Compiled | str:
    binder = _Binder()
    methods = binder.bind(game, COMPILED_METHODS)
    rules_digest = digest_of(binder.parts)
    methods.symmetric = binder.bind((game if has_symmetries(game) else ArrayGame).symmetric, ())
    digest = digest_of(binder.parts)
    advance = FunctionType(_advance.__code__, globals() | {"rules": methods})
    # Numba names its cached files and its symbols after these, and they must differ among games.
    advance.__qualname__ = f"rules_{digest}"
    for number, function in enumerate(binder.functions):
        function.__qualname__ += f"_{number}_{digest}"
    as_function = numba.cfunc(_SIGNATURE, cache=True, boundscheck=True)
    try:
        with caching():
            return Compiled(as_function(advance), rules_digest)
    except Exception as error:
        return _explain(error, binder.functions)


def _advance(integers: Any, size: int, move: int, steps: int, out: Any, found: Any) -> int:
    """Without this `try`, an exception would be printed, and pass for a 0."""
    state, moves = carray(integers, size), carray(out, MOST_MOVES)
    try:
        if steps & PLAY:
            again = rules.play(state, move)
            found[0] = again is not None and bool(again)
        elif steps & SYMMETRIC:
            rules.symmetric(state, move)
        if steps & UNLISTED:
            return 0
        found[1] = _integer(rules.moves(_read_only(state), moves), rules.moves)
        if not found[1]:
            found[2] = _integer(rules.result(_read_only(state)), rules.result)
        elif steps & EVALUATE:
            found[2] = _integer(rules.evaluate(_read_only(state)), rules.evaluate)
    except Exception:
        return 1
    return 0


class _Binder:
    """Copies functions for Numba, with everything that they name put in a form that it takes."""

    def __init__(self) -> None:
        self.parts: list[object] = [Path(each).read_text() for each in _OWN_FILES]
        """All that the compiled code depends on, in whatever file. Numba watches only this one."""
        self.functions: list[FunctionType] = []
        self._bound: dict[FunctionType, Any] = {}

    def bind(self, value: Any, names: tuple[str, ...], within: tuple[Any, ...] = ()) -> Any:
        """Of a class or a module, only the attributes in `names` can be needed."""
        value = value.py_func if numba.extending.is_jitted(value) else value
        if isinstance(value, FunctionType | type | ModuleType):
            module = value.__name__ if isinstance(value, ModuleType) else value.__module__
            self.parts.append(value.__name__)
            is_default = value in (ArrayGame.evaluate, ArrayGame.symmetric)
            if (
                (is_library(module) and not is_default)
                or value in within
                or hasattr(value, "_fields")
            ):
                return value
            if isinstance(value, FunctionType):
                return self._function(value)
            namespace = ModuleType(value.__name__)
            for name in filter(lambda name: hasattr(value, name), names):
                setattr(namespace, name, self.bind(getattr(value, name), names, (*within, value)))
            return namespace
        if type(value) in (tuple, list):
            self.parts += [type(value), len(value)]
            items = tuple(self.bind(each, names, within) for each in value)
            return numpy.array(items) if type(value) is list and _is_table(items) else items
        self.parts.append(value)
        return _constant(value)

    def _function(self, plain: FunctionType) -> Any:
        if plain not in self._bound:
            names: list[str] = []
            code = self._code(plain.__code__, names)
            cells = tuple(CellType() for _ in plain.__closure__ or ())
            scope = {"__name__": __name__, "__builtins__": __builtins__}
            copy = FunctionType(code, scope, closure=cells)
            self.functions.append(copy)
            copy.__defaults__ = plain.__defaults__ and self.bind(plain.__defaults__, ())
            self._bound[plain] = numba.njit(copy, boundscheck=True, forceinline=True)
            for name in filter(plain.__globals__.__contains__, names):
                scope[name] = self.bind(plain.__globals__[name], tuple(names))
            for cell, original in zip(cells, plain.__closure__ or (), strict=True):
                cell.cell_contents = self.bind(original.cell_contents, tuple(names))
        self.parts.append(list(self._bound).index(plain))
        return self._bound[plain]

    def _code(self, code: CodeType, names: list[str]) -> CodeType:
        names += code.co_names
        self.parts.append(code)
        constants = [
            self._code(each, names) if isinstance(each, CodeType) else _constant(each)
            for each in code.co_consts
        ]
        return code.replace(co_consts=tuple(constants))


def _constant(value: Any) -> Any:
    """Numba takes a mask with its top bit set as unsigned, and its sums then as floats."""
    if type(value) is tuple:
        return tuple(map(_constant, value))
    return bits.signed(value) if type(value) is int and value.bit_length() == 64 else value


def _is_table(items: tuple[Any, ...]) -> bool:
    """Whether they are numbers, or rows of one shape."""
    are_rows = all(isinstance(each, tuple | numpy.ndarray) for each in items)
    if are_rows and len({len(each) for each in items}) == 1:
        return _is_table(tuple(each for row in items for each in row))
    return all(isinstance(each, int | float | numpy.number) for each in items)


def _explain(error: Exception, functions: list[FunctionType]) -> str:
    """Numba's message runs to pages. Its first cause, and the user's first line, are what helps."""
    text = re.sub(r"\x1b\[[0-9;]*m", "", str(error))
    lines = [each.strip() for each in text.splitlines()]
    cause = next((each for each in lines if each and not each.startswith("Failed in")), "")
    if refused := re.search(r"\w+ returns .*, not an integer", text):
        cause = refused[0]
    elif cause.endswith("found for signature:"):
        cause = "it cannot compile " + next(each[4:] for each in lines if each.startswith(">>> "))
    files = {Path(each.__code__.co_filename).name for each in functions}
    for file, line in re.findall(r'([^\s"/]+)(?:", line | \()(\d+)', text):
        if file in files:
            return f"line {line} of {file} does not compile: {cause}"
    return f"its rules do not compile: {cause}"


@typed_intrinsic
def _read_only(_: Any, array: Any) -> Any:
    return array.copy(readonly=True)(array), lambda _c, _b, _s, values: values[0]


@typed_intrinsic
def _integer(_: Any, number: Any, method: Any) -> Any:
    """Or a fraction would be cut off without a word."""
    if not isinstance(number, numba.types.Integer | numba.types.Boolean):
        code = method.dispatcher.__code__
        place = f'"{code.co_filename}", line {code.co_firstlineno + 1}'
        raise numba.TypingError(f"{code.co_name} returns {number}, not an integer\n{place}")
    return numba.int64(numba.int64, method), lambda _c, _b, _s, values: values[0]
