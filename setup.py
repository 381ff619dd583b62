"""Compiles the search kernels. Everything else about the package is in pyproject.toml."""

import os
import platform
import re
import sys
import sysconfig
import warnings

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.errors import CCompilerError, ExecError, PlatformError

KERNEL = "src/scoring/kernel"
# A universal2 Python on a Mac compiles each file for two processors, in one command.
ARCH_FLAGS = os.environ.get("ARCHFLAGS", sysconfig.get_config_var("CFLAGS") or "")
MACHINES = set(re.findall(r"(?<!\S)-arch\s+(\S+)", ARCH_FLAGS)) or {platform.machine()}
X86 = {"x86_64"} == MACHINES
# One such build serves every later Python. `make wheel` asks for it.
STABLE_ABI = bool(os.environ.get("PLYSTORM_ABI3"))
FLAGS = ["-O3", "-g0", *(["-DPy_LIMITED_API=0x030B0000"] if STABLE_ABI else [])]
# `make sanitize` asks for these. Python's own flags would let signed numbers overflow unreported.
if os.environ.get("PLYSTORM_SANITIZE"):
    FLAGS = ["-O1", "-g1", "-fno-wrapv", "-fsanitize=address,undefined"]
    FLAGS += ["-fno-sanitize-recover=all"]

DIRECTIVES = {
    "language_level": 3,
    "boundscheck": False,
    "wraparound": False,
    "cdivision": True,
    "cpow": True,
    "infer_types": True,  # A local that is not declared has the C type of its value.
    "initializedcheck": False,
    "auto_pickle": False,
    "binding": False,
}


def for_x86(*flags: str) -> list[str]:
    if "x86_64" not in MACHINES:
        return []
    return list(flags) if X86 else [word for flag in flags for word in ("-Xarch_x86_64", flag)]


def kernel(name: str, folder: str, *x86_flags: str, package: str = "scoring") -> Extension:
    """A kernel's own macros are at the top of its .pyx file."""
    return Extension(
        f"plystorm.{package}.{name}",
        [f"{folder}/{name}.pyx"],
        include_dirs=[KERNEL],
        depends=[f"{KERNEL}/lanes.h"],
        py_limited_api=STABLE_ABI,
        extra_compile_args=[*FLAGS, *for_x86("-mpopcnt", *x86_flags)],
    )


EXTENSIONS = [
    kernel("_bitboards", "src/games", package="games"),
    kernel("_gomoku", "src/scoring/gomoku", "-msse4.1"),
    kernel("_array", f"{KERNEL}/array"),
    kernel("_play", f"{KERNEL}/play"),
    kernel("_tablebase", f"{KERNEL}/tablebase"),
    kernel("_mnk", f"{KERNEL}/mnk"),
    kernel("_connect4", f"{KERNEL}/connect4"),
    kernel("_connect4_wide", f"{KERNEL}/connect4"),
    kernel("_connect4_standard_1", f"{KERNEL}/connect4"),
]
if X86:
    EXTENSIONS.append(kernel("_connect4_8", f"{KERNEL}/connect4"))
    EXTENSIONS.append(kernel("_connect4_standard_8", f"{KERNEL}/connect4"))
if sys.platform == "linux":
    # This is no module: the local cluster preloads it into Storm.
    sources = ["src/cluster/local/loopback.c"]
    EXTENSIONS.append(Extension("plystorm.cluster.local._loopback", sources, py_limited_api=True))


class BuildKernels(build_ext):
    """Compiles on every core, and says what to install if there is no compiler."""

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


# Every editable install of a renamed package folder gets this notice, which says that a folder
# named plystorm in the working directory would hide the package. A checkout has no such folder.
warnings.filterwarnings("ignore", message="Editable installation")

setup(
    options={"bdist_wheel": {"py_limited_api": "cp311"}} if STABLE_ABI else {},
    cmdclass={"build_ext": BuildKernels},
    ext_modules=cythonize(
        EXTENSIONS,
        build_dir="build/c",
        include_path=[KERNEL, f"{KERNEL}/common"],
        compiler_directives=DIRECTIVES,
        emit_linenums=True,  # The C compiler's messages then name the .pyx and .pxi files.
        quiet=True,
    ),
)
