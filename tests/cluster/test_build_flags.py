"""What setup.py gives the compiler on machines that the tests do not run on."""

import runpy
import sysconfig

import pytest

from tests.cluster.commands import CHECKOUT

UNIVERSAL = "-arch arm64 -arch x86_64"
X86_HALF = ["-Xarch_x86_64", "-mpopcnt", "-Xarch_x86_64", "-msse4.1"]


@pytest.mark.parametrize(
    ("machine", "pythons", "users", "flags", "wide"),
    [
        ("x86_64", "-march=x86-64", None, ["-mpopcnt", "-msse4.1"], True),
        ("aarch64", "", None, [], False),
        ("x86_64", UNIVERSAL, None, X86_HALF, False),
        ("arm64", UNIVERSAL, None, X86_HALF, False),
        ("x86_64", UNIVERSAL, "-arch arm64", [], False),
        ("arm64", UNIVERSAL, "-arch x86_64", ["-mpopcnt", "-msse4.1"], True),
    ],
)
def test_x86_flags_go_only_to_x86_code(monkeypatch, machine, pythons, users, flags, wide):
    monkeypatch.setattr("setuptools.setup", lambda **_: None)
    monkeypatch.setattr("Cython.Build.cythonize", lambda *_, **__: None)
    monkeypatch.setattr("platform.machine", lambda: machine)
    monkeypatch.setitem(sysconfig.get_config_vars(), "CFLAGS", f"-O3 {pythons} -g")
    monkeypatch.delenv("ARCHFLAGS", raising=False)
    if users:
        monkeypatch.setenv("ARCHFLAGS", users)
    setup = runpy.run_path(str(CHECKOUT / "setup.py"))
    kernels = {each.name.rpartition(".")[2]: each for each in setup["EXTENSIONS"]}
    assert kernels["_gomoku"].extra_compile_args == [*setup["FLAGS"], *flags]
    assert ("_connect4_8" in kernels) == wide
