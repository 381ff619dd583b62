"""What the local cluster runs: Java, Redis, and the jars of Storm and Kafka."""

import hashlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from plystorm.cluster.waiting import Progress
from plystorm.errors import SetupError
from plystorm.settings import STORM_VERSION

POM = Path(__file__).with_name("pom.xml")
OLDEST_JAVA = 17
FETCH_SECONDS = 1800

_PACKAGES = {
    # program: (Debian's package, Homebrew's)
    "java": ("default-jre-headless", "openjdk@17"),
    "kill": ("procps", "coreutils"),  # how a supervisor ends its workers
    "mvn": ("maven", "maven"),
    "redis-server": ("redis-server", "redis"),
}


def java() -> str:
    """The same Java that Storm picks for its workers."""
    java_home = os.environ.get("JAVA_HOME")
    return str(Path(java_home, "bin", "java")) if java_home else "java"


def require(*programs: str) -> None:
    """Name every missing program at once, with the command that installs them."""
    missing = [name for name in programs if not _is_installed(name)]
    if not missing:
        return
    names = [
        f"Java {OLDEST_JAVA} or later (tried {java()})" if name == "java" else name
        for name in missing
    ]
    if sys.platform == "darwin":
        command = ["brew install", *(_PACKAGES[name][1] for name in missing)]
    else:
        command = ["sudo apt install", *(_PACKAGES[name][0] for name in missing)]
    raise SetupError(f"Missing: {', '.join(names)}. Install with: {' '.join(command)}")


def _is_installed(program: str) -> bool:
    if program != "java":
        return shutil.which(program) is not None
    try:
        banner = subprocess.run([java(), "-version"], capture_output=True, text=True).stderr
    except OSError:
        return False
    version = re.search(r'version "(\d+)', banner)
    return version is not None and int(version[1]) >= OLDEST_JAVA


def jar_folder(profile: str, storm_version: str = STORM_VERSION) -> Path:
    """Where the jars of "storm" or "kafka" are kept, for all of a user's clusters."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache").expanduser().resolve()
    pom = _pom(storm_version if profile == "storm" else STORM_VERSION)
    return cache / "plystorm" / f"{profile}-{hashlib.sha256(pom).hexdigest()[:12]}"


def _pom(storm_version: str) -> bytes:
    return POM.read_bytes().replace(b"STORM_VERSION", storm_version.encode())


def fetch_jars(
    profile: str, storm_version: str = STORM_VERSION, progress: Progress = lambda _: None
) -> None:
    """Fill `jar_folder(profile)` unless that has been done."""
    folder = jar_folder(profile, storm_version)
    if folder.is_dir():
        return
    require("java", "mvn")
    progress(f"Fetching {profile.title()}'s jars with Maven (only this once)")
    folder.parent.mkdir(parents=True, exist_ok=True)
    # The folder appears whole or not at all, so an interrupted fetch is simply repeated.
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix="fetching-") as work:
        Path(work, POM.name).write_bytes(_pom(storm_version))
        _run_maven(profile, Path(work))
        try:
            Path(work, "jars").rename(folder)
        except OSError:
            if not folder.is_dir():  # otherwise another fetch came first
                raise


def _run_maven(profile: str, work: Path) -> None:
    command = ["mvn", "--batch-mode", "--quiet", "--strict-checksums", f"-P{profile}"]
    command += ["dependency:copy-dependencies", "-DincludeScope=runtime", "-DoutputDirectory=jars"]
    try:
        maven = subprocess.run(
            command, cwd=work, capture_output=True, text=True, timeout=FETCH_SECONDS
        )
    except subprocess.TimeoutExpired:
        raise SetupError(f"Maven did not fetch the jars within {FETCH_SECONDS} s.") from None
    if maven.returncode:
        reason = (maven.stdout + maven.stderr).strip().partition("\n")[0]
        raise SetupError(f"Maven could not fetch {profile.title()}'s jars:\n{reason}")
