"""What a function's code says, in a form that is the same under every version of Python."""

import ast
import dis
import linecache
from collections.abc import Iterator
from functools import cache
from types import CodeType
from typing import Any

_DEFINITIONS = ast.FunctionDef, ast.Lambda


def imports_in(code: CodeType) -> Iterator[tuple[str, Any, int]]:
    """Each import statement's module, the names that it takes, and how many dots it begins with."""
    for each in codes_in(code):
        steps = [step for step in dis.get_instructions(each) if step.opname != "EXTENDED_ARG"]
        for dots, names, step in zip(steps, steps[1:], steps[2:], strict=False):
            if step.opname == "IMPORT_NAME":
                yield step.argval, names.argval, dots.argval


@cache
def syntax_of(code: CodeType) -> str:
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
        return ast.parse(source), set(codes_in(compile(source, "", "exec", dont_inherit=True)))
    except (SyntaxError, ValueError):
        return ast.Pass(), set()


def codes_in(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from codes_in(constant)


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
