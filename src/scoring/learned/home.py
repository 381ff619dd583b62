"""Where a game's networks are kept, and which evaluator a request gets.

A game has one folder, named after it and its rules' digest. `kept.json` there says what plays best,
and each network is a file that is named after its checksum, and so never changes.
"""

from pathlib import Path
from typing import Any, Literal, NamedTuple

import msgspec

from plystorm.atomic import write_whole
from plystorm.errors import RequestError
from plystorm.games.rules import Rules
from plystorm.settings import home_folder

FORMAT = 1
KEPT = "kept.json"
EVALUATORS = "own", "playouts", "learned"


class Evaluator(NamedTuple):
    name: str = "own"
    network: str = ""
    """Its checksum, if the name is `learned`."""


OWN, PLAYOUTS = Evaluator(), Evaluator("playouts")


class _Versioned(msgspec.Struct):
    format: int


class Kept(_Versioned):
    evaluator: Literal["own", "playouts", "learned"]
    network: str
    """The best network so far, whether or not another evaluator is better still."""


def own_folder(game: Rules[Any]) -> Path:
    """Where `learn` writes."""
    return home_folder() / "learned" / game.stored_as


def kept_for(game: Rules[Any]) -> Kept | None:
    if (path := _find(game, KEPT)) is None:
        return None
    try:
        content = path.read_bytes()
        if (version := msgspec.json.decode(content, type=_Versioned).format) != FORMAT:
            raise ValueError(f"its format is {version}, and this release reads {FORMAT}")
        return msgspec.json.decode(content, type=Kept)
    except (OSError, ValueError, msgspec.DecodeError) as error:
        raise unusable(path, error) from None


def keep(game: Rules[Any], evaluator: str, network: str) -> None:
    kept = {"format": FORMAT, "evaluator": evaluator, "network": network}
    write_whole(own_folder(game) / KEPT, msgspec.json.encode(kept) + b"\n")


def strongest(game: Rules[Any]) -> Evaluator:
    """What `learn` kept, else the game's own heuristic, else playouts."""
    kept = kept_for(game)
    if kept and kept.evaluator == "learned":
        return Evaluator("learned", kept.network)
    return OWN if game.has_heuristic and (kept is None or kept.evaluator == "own") else PLAYOUTS


def learned(game: Rules[Any], network: str | None) -> Evaluator:
    """With that network, or else the kept one. Raises RequestError if this host has none."""
    if network:
        network_path(game, network)
    elif kept := kept_for(game):
        network = kept.network
    else:
        message = f"nothing has been learned for these rules of {game.name}: run `plystorm learn`"
        raise RequestError("bad_field", "evaluator", message)
    return Evaluator("learned", network)


def network_file(checksum: str) -> str:
    return f"{checksum}.network"


def network_path(game: Rules[Any], checksum: str) -> Path:
    if (path := _find(game, network_file(checksum))) is None:
        folder = f"learned/{own_folder(game).name}"
        message = f"the network {checksum} is not in $PLYSTORM_HOME/{folder} on every host"
        raise RequestError("bad_field", "network", message)
    return path


def unusable(path: Path, error: Exception) -> RequestError:
    cause = error.strerror if isinstance(error, OSError) else error
    return RequestError(
        "internal", "evaluator", f"{Path(*path.parts[-3:])} cannot be used: {cause}"
    )


def _find(game: Rules[Any], name: str) -> Path | None:
    """A game's package may ship the folder, in `learned` beside the game's file."""
    if game.folder is None:
        return None
    own = own_folder(game)
    places = own / name, game.folder / "learned" / own.name / name
    return next((each for each in places if each.is_file()), None)
