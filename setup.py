"""Compiles the searches. Everything else about the package is in pyproject.toml."""

import os
import platform
import re
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.errors import CCompilerError, ExecError, PlatformError

KERNEL = Path("src/scoring/kernel")
GOMOKU = Path("src/scoring/gomoku")
LINKED = Path("build/linked")

SEARCH = ["grades", "tactics", "entries", "moves", "alphabeta", "root", "search"]
CONNECT4 = ["connect4", "connect4_parity", "connect4_judgement"]
GOMOKU_RULES = ["shapes", "board", "tables", "threats"]
GOMOKU_SEARCH = ["entries", "moves", "selection", "visit", "alphabeta", "root", "search"]
STANDARD = ["-DMAX_MOVES=8", "-DSTANDARD_BOARD"]

NATIVE_FUNCTION = re.compile(r"^@native\n(def [^>]*)-> (.*):$", re.M)
KERNEL_IMPORT = re.compile(
    r"^from plystorm\.scoring\.(kernel|gomoku)\.\w+ import (\([^)]*\)|.*)$", re.M
)

DIRECTIVES = {
    "language_level": 3,
    "boundscheck": False,
    "wraparound": False,
    "cdivision": True,
    "cpow": True,
    "initializedcheck": False,
    "auto_pickle": False,
    "binding": False,
}
X86 = platform.machine() == "x86_64"
FLAGS = ["-O3", "-g0", *(["-mpopcnt"] if X86 else [])]

# A kernel with these is loaded only on a processor that has them: see `widest_lanes`.
AVX512 = ["-DLANES=8", "-mbmi", "-mbmi2", "-mavx512dq", "-mavx512vl", "-mavx512vpopcntdq"]


def module(name: str, source: Path, *flags: str) -> Extension:
    return Extension(
        f"plystorm.scoring.{name}",
        [str(source)],
        include_dirs=[str(KERNEL)],
        depends=[str(header) for header in KERNEL.glob("*.h")],
        extra_compile_args=[*FLAGS, *flags],
    )


def kernel(name: str, rules: list[str], *flags: str) -> Extension:
    """The search and one game's rules as one module, since Cython cannot inline across modules."""
    return linked(name, [KERNEL / f"{part}.py" for part in [*rules, *SEARCH]], *flags)


def linked(name: str, parts: list[Path], *flags: str) -> Extension:
    text = "\n".join(part.read_text("utf-8") for part in parts)
    text = NATIVE_FUNCTION.sub(as_c_function, KERNEL_IMPORT.sub("", text))
    source = LINKED / f"{name}.py"
    if not source.exists() or source.read_text("utf-8") != text:
        LINKED.mkdir(parents=True, exist_ok=True)
        source.write_text(text, "utf-8")
    return module(name, source, *flags)


def as_c_function(match: re.Match[str]) -> str:
    marks = "@cython.cfunc\n@cython.inline\n@cython.nogil\n@cython.exceptval(check=False)"
    return f"{marks}\n{match[1]}-> {match[2].replace('None', 'cython.void')}:"


class BuildSearches(build_ext):
    def run(self) -> None:
        self.parallel = os.cpu_count()
        try:
            super().run()
        except (CCompilerError, ExecError, PlatformError) as error:
            raise SystemExit(
                f"Plystorm could not compile its search: {error}\n"
                "It needs GCC or Clang and Python's headers, and has no slower fallback.\n"
                "On Debian or Ubuntu: apt-get install build-essential python3-dev"
            ) from error


EXTENSIONS = [
    kernel("_connect4_standard_1", CONNECT4, *STANDARD),
    kernel("_connect4", CONNECT4, "-DMAX_MOVES=9"),
    kernel("_connect4_wide", CONNECT4, "-DMAX_MOVES=9", "-DWIDE_BOARD"),
    kernel("_mnk", ["mnk"], "-DMAX_MOVES=64"),
    linked(
        "_gomoku",
        [GOMOKU / f"{part}.py" for part in [*GOMOKU_RULES, *GOMOKU_SEARCH]],
        *(["-msse4.1"] if X86 else []),
    ),
]
if X86:
    EXTENSIONS.append(kernel("_connect4_standard_8", CONNECT4, *STANDARD, *AVX512))

setup(
    cmdclass={"build_ext": BuildSearches},
    ext_modules=cythonize(
        EXTENSIONS,
        build_dir="build/c",
        include_path=[str(KERNEL), str(GOMOKU)],
        compiler_directives=DIRECTIVES,
        quiet=True,
    ),
)
