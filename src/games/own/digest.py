"""Digests of a user's code and data, by which what is stored is tied to the rules that gave it.

Code counts by its syntax tree. So a comment, the layout or another version of Python changes
nothing, and an edit in any file that the rules reach does.
"""

import ast
import inspect
import linecache
import re
import sys
from collections import deque
from collections.abc import Iterator, Mapping, Set
from contextlib import suppress
from functools import cache, cached_property, partial
from hashlib import blake2b
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

from plystorm.games.rules import Digests

_PLAIN = {type(None), bool, float, complex, str, bytes}
_MADE_OF: dict[type, tuple[str, ...]] = {
    CodeType: ("co_code", "co_consts", "co_names", "co_varnames", "co_exceptiontable"),
    MethodType: ("__func__", "__self__"),
    staticmethod: ("__func__",),
    classmethod: ("__func__",),
    property: ("fget",),
    cached_property: ("func",),
    partial: ("func", "args", "keywords"),
}
_DEFINITIONS = ast.FunctionDef, ast.Lambda


def digests_of(game: type) -> Digests:
    members = _members(game)
    evaluate = members.pop("evaluate", None)
    members.pop("name", None)
    home = game.__module__
    return Digests(digest_of(members, home, game), digest_of(evaluate, home, game))


def digest_of(value: object, home: str = "", *counted: object) -> str:
    """Of the value and all that it refers to, short of libraries other than the module `home`'s."""
    digest, waiting = blake2b(digest_size=12), [value]
    seen = {id(each): (0, each) for each in counted}
    while waiting:
        each = waiting.pop()
        if type(each) in _PLAIN or type(each) is int:
            digest.update(f"{hex(each) if type(each) is int else ascii(each)},".encode())
        elif id(each) in seen:
            digest.update(b"@%d," % seen[id(each)][0])
        else:
            if type(each) not in (tuple, frozenset):  # whether equal ones are shared is chance
                seen[id(each)] = len(seen), each
            parts = _parts(each, home)
            digest.update(b"(%d," % len(parts))
            waiting += parts
    return digest.hexdigest()


def is_library(module: str | None) -> bool:
    package = (module or "").partition(".")[0]
    return package in sys.stdlib_module_names or package in ("plystorm", "numba", "numpy")


def _parts(value: Any, home: str) -> list[Any]:
    kind = type(value)
    if kind in _MADE_OF:
        return [getattr(value, name) for name in _MADE_OF[kind]]
    if kind is FunctionType and not _library_of(value.__globals__.get("__name__"), home):
        return _function(value, home)
    if isinstance(value, type) and not _library_of(value.__module__, home):
        return [_members(value)]
    if callable(value) and "__wrapped__" in getattr(value, "__dict__", ()):
        return [value.__wrapped__]
    if isinstance(value, FunctionType | type):
        return [_library_of(value.__module__, home), value.__qualname__]
    if isinstance(value, ModuleType):
        library = _library_of(value.__name__, home)
        return [library and value.__name__, library]
    own = [] if _library_of(kind.__module__, home) else [kind, object.__getstate__(value)]
    if isinstance(value, Mapping):
        return [*own, "dict", *((key, value[key]) for key in sorted(value, key=_order))]
    if isinstance(value, Set):
        return [*own, "set", *sorted(value, key=_order)]
    if isinstance(value, tuple | list | deque):
        return [*own, kind.__name__, *value]
    if hasattr(kind, "dtype") and hasattr(kind, "tolist"):
        return [str(value.dtype), value.shape, value.tolist()]
    if own and not isinstance(value, int | float | str):
        return own
    return [*own, re.sub("0x[0-9a-fA-F]+", "", repr(value))]


def _order(key: object) -> str:
    return digest_of(key) if isinstance(key, frozenset) else ascii(key)


def _library_of(module: str | None, home: str) -> str:
    """Its package and version, or nothing if the module is the user's own."""
    package = (module or "").partition(".")[0]
    if is_library(module):
        return package
    loaded = sys.modules.get(package)
    if package == home.partition(".")[0] or "-packages" not in (
        getattr(loaded, "__file__", None) or ""
    ):
        return ""
    return f"{package} {getattr(loaded, '__version__', '')}"


def _members(kind: type) -> dict[str, Any]:
    """Those that its author wrote, and not Python or a decorator such as `dataclass`."""

    def is_written(name: str, member: object) -> bool:
        if not name.startswith("_abc_") and not (name[0] == name[-1] == "_"):
            return True
        if not isinstance(member, FunctionType):
            return False
        file = inspect.unwrap(member).__code__.co_filename
        return not is_library(member.__module__) and file != "<string>"

    return {
        name: member
        for base in reversed(kind.__mro__)
        if not is_library(base.__module__)
        for name, member in vars(base).items()
        if is_written(name, member)
    }


def _function(function: FunctionType, home: str) -> list[Any]:
    code = function.__code__
    names = {name for each in _codes_in(code) for name in each.co_names}
    named = {name: function.__globals__[name] for name in names & function.__globals__.keys()}
    for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # it is not bound yet
            named[name] = cell.cell_contents
    # Of a module of the user's own, only what the function names can matter.
    waiting = list(named.items())
    for path, each in waiting:
        if isinstance(each, ModuleType) and not _library_of(each.__name__, home):
            for name in names & vars(each).keys() - set(path.split(".")):
                named[f"{path}.{name}"] = vars(each)[name]
                waiting.append((f"{path}.{name}", vars(each)[name]))
    return [_syntax(code) or code, function.__defaults__, function.__kwdefaults__, named]


@cache
def _syntax(code: CodeType) -> str:
    """Empty if its file does not hold the source of this very code."""
    linecache.checkcache(code.co_filename)
    tree, codes = _parsed("".join(linecache.getlines(code.co_filename)))
    return "".join(
        _dump(node)
        for node in (ast.walk(tree) if code in codes else ())
        if isinstance(node, _DEFINITIONS)
        and [*getattr(node, "decorator_list", ()), node][0].lineno == code.co_firstlineno
    )


@cache
def _parsed(source: str) -> tuple[ast.AST, set[CodeType]]:
    try:
        return ast.parse(source), set(_codes_in(compile(source, "", "exec", dont_inherit=True)))
    except (SyntaxError, ValueError):
        return ast.Pass(), set()


def _codes_in(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _codes_in(constant)


def _dump(node: Any) -> str:
    """As `ast.dump`, but without docstrings, and the empty fields that differ among versions."""
    if isinstance(node, list):
        return f"[{''.join(map(_dump, node))}]"
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
        return ""
    if not isinstance(node, ast.AST):
        return ascii(node)
    fields = [(name, each) for name, each in ast.iter_fields(node) if each not in (None, [])]
    return f"{type(node).__name__}({','.join(f'{name}={_dump(each)}' for name, each in fields)})"
