"""The released commits, built from the repository's history, and a way to run any version."""

import fcntl
import io
import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import tomllib
import venv
import zipfile
from contextlib import contextmanager
from pathlib import Path

import pytest

RELEASES = {
    "0.1.0": "95ad796fd1d2042df9b2e8756124d40c2ca90e90",
    "0.2.0": "5305c5995f1da117198773847839bd13b73d7d53",
}

ROOT = Path(__file__).resolve().parents[2]
DEPENDENCIES = sysconfig.get_path("purelib")
PATIENCE_SECONDS = 240
"""For anything that should happen. No test waits it out unless it fails."""

_BUILD_WHEEL = "from setuptools.build_meta import build_wheel; build_wheel('dist')"
_LAUNCHER = "#!{}\nfrom {} import {} as main\nraise SystemExit(main())\n"


def build(commit):
    """Returns a folder with the commit's files in source/, and its unpacked wheel in site/."""
    folder = ROOT / "build" / "releases" / f"{commit}-{sysconfig.get_config_var('SOABI')}"
    folder.parent.mkdir(parents=True, exist_ok=True)
    with (folder.parent / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # the tests run in two processes
        if not (folder / "site").is_dir():
            _build(commit, folder)
    return folder


def _build(commit, folder):
    archive = subprocess.run(["git", "-C", ROOT, "archive", commit], capture_output=True)
    if archive.returncode:
        pytest.fail(
            f"The release {commit} is not in this repository's history. Fetch it with"
            f" `git fetch --unshallow`, or `git fetch origin {commit}`.\n{archive.stderr.decode()}",
            pytrace=False,
        )
    shutil.rmtree(folder, ignore_errors=True)
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extraction_filter = getattr(tarfile, "data_filter", None)
        files.extractall(folder / "source")
    subprocess.run([sys.executable, "-c", _BUILD_WHEEL], cwd=folder / "source", check=True)
    with zipfile.ZipFile(next((folder / "source" / "dist").glob("*.whl"))) as wheel:
        wheel.extractall(folder / "unpacked")
    subprocess.run([sys.executable, "-m", "compileall", "-q", folder / "unpacked"], check=True)
    (folder / "unpacked").rename(folder / "site")  # last, so that a broken build is not reused


def examples(built, page):
    """The Python examples on a page of a release's docs."""
    return re.findall(r"```python\n(.*?)```", (built / "source" / page).read_text(), re.S)


class Installation:
    """A virtual environment with one version of Plystorm, and the dependencies of this one.

    Its programs run in a given folder, which also holds their PLYSTORM_HOME.
    """

    def __init__(self, folder):
        venv.create(folder, symlinks=True)
        self._bin = folder / "bin"
        self._path_file = next(folder.glob("lib/*/site-packages")) / "plystorm.pth"

    def install_release(self, built):
        # Python ignores the .pth files of a folder that is only listed, and so the checkout.
        paths = f"{built / 'site'}\n{DEPENDENCIES}\n"
        self._install(paths, built / "source", built / "site" / "plystorm")

    def install_checkout(self):
        self._install(f"import site; site.addsitedir({DEPENDENCIES!r})\n", ROOT, ROOT / "src")

    def _install(self, paths, source, package):
        self._path_file.write_text(paths)
        scripts = tomllib.loads((source / "pyproject.toml").read_text())["project"]["scripts"]
        self.programs = set(scripts)
        for name, entry_point in (scripts | {"streamparse_run": "streamparse.run:main"}).items():
            program = self._bin / name
            program.write_text(_LAUNCHER.format(self._bin / "python", *entry_point.split(":")))
            program.chmod(0o755)
        imported = self.python(self._bin, "-c", "import plystorm; print(plystorm.__file__)")
        assert Path(imported.strip()).resolve().parent == package.resolve()

    def run(self, folder, *command, stdin=""):
        return subprocess.run(
            **self._call(folder, command),
            input=stdin,
            capture_output=True,
            timeout=PATIENCE_SECONDS,
        )

    def output(self, folder, *command, stdin=""):
        done = self.run(folder, *command, stdin=stdin)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def python(self, folder, *arguments):
        return self.output(folder, "python", *arguments)

    def plystorm(self, folder, *arguments, stdin=""):
        return self.output(folder, "plystorm", *arguments, stdin=stdin)

    @contextmanager
    def started(self, folder, *command):
        """A running program, with both of its outputs on one pipe."""
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        with subprocess.Popen(**self._call(folder, command), **pipes) as process:
            try:
                yield process
            finally:
                process.kill()

    def _call(self, folder, command):
        foreign = ("PLYSTORM_", "STREAMPARSE_", "PYTHONPATH", "FORCE_COLOR")
        env = {name: value for name, value in os.environ.items() if not name.startswith(foreign)}
        env["PLYSTORM_HOME"] = str(folder / "home")
        arguments = [str(self._bin / command[0]), *map(str, command[1:])]
        return {"args": arguments, "cwd": folder, "env": env, "text": True}


def json_lines(text):
    return [json.loads(line) for line in text.splitlines()]
