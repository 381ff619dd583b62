"""The calibration file: the cubes' colours, and where things are for the arm."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from plystorm.atomic import write_whole
from plystorm.errors import RequestError
from plystorm.games.wording import quoted
from plystorm.robot.arm.layout import ArmLayout
from plystorm.robot.vision.top_view import Colours
from plystorm.settings import home_folder
from plystorm.validation import validated

VERSION = 1


@dataclass(frozen=True)
class Calibration:
    colours: Colours = field(default_factory=Colours)
    arm: ArmLayout | None = None


def default_path() -> Path:
    return home_folder() / "robot.json"


def load_calibration(path: Path | None) -> Calibration:
    """With no path: the usual file if it exists, and otherwise the defaults."""
    if path is None:
        path = default_path()
        if not path.exists():
            return Calibration()
    try:
        return _parse(json.loads(path.read_bytes()))
    except OSError as error:
        reason = error.strerror
    except (json.JSONDecodeError, UnicodeError, RecursionError) as error:
        reason = f"it is not JSON: {error}"
    except ValueError as error:
        reason = str(error)
    raise RequestError("bad_calibration", None, f"{path}: {reason}")


def save_calibration(calibration: Calibration, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    text = json.dumps({"version": VERSION, **asdict(calibration)}, indent=2) + "\n"
    write_whole(path, text.encode())


def _parse(stored: Any) -> Calibration:
    if not isinstance(stored, dict) or "version" not in stored:
        raise ValueError("it is not a calibration, as it has no version")
    if (version := stored.pop("version")) != VERSION:
        raise ValueError(f"it has version {quoted(version)}, and this Plystorm reads {VERSION}")
    calibration = validated(stored, Calibration)
    if calibration.arm:
        calibration.arm.validate()
    return calibration
