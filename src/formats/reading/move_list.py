"""A numbered list of moves, perhaps with tags above it, as in PGN and PDN."""

import re
from collections.abc import Mapping
from typing import Any

from plystorm.errors import RequestError
from plystorm.formats.reading.gomoku_records import Fields, gomoku_game
from plystorm.protocol.position import game_of, read_play
from plystorm.protocol.values import bad_message
from plystorm.settings import Limits

TAG = r'\s*\[(\w+)\s+"(.*?)"\s*\]'
_NUMBER = re.compile(r"(?<!\S)([0-9]{1,3})(\.+|\))")
_VARIATION = re.compile(r"(?<!\S)\([^()]*\)")
_DEEPEST_VARIATION = 20
_RESULTS = "1-0", "0-1", "2-0", "0-2", "1-1", "0-0", "1/2-1/2", "½-½", "*"


def read_move_list(text: str, defaults: Mapping[str, Any]) -> list[Fields]:
    meta = dict(re.findall(TAG, text))
    tags = {name.lower(): value for name, value in meta.items()}
    fields: Fields = {"board": tags["fen"]} if tags.get("fen") else {}
    if tags.get("setup", "0") != "0" and not fields:
        raise bad_message("it starts from a set-up position, and has no FEN tag to say which")
    text = re.sub(rf"{TAG}|\{{[^}}]*\}}|\$[0-9]+", " ", text)
    for _ in range(_DEEPEST_VARIATION):
        text = _VARIATION.sub(" ", text)
    *words, last = text.split() or [""]
    result = [last] if last in (*_RESULTS, tags.get("result") or "*") else []
    moves = _moves(" ".join(words) if result else text, from_start=not fields)
    # In a game such as Nim, 1-1 is a move.
    if result and _is_legal({**defaults, **fields, "moves": moves + result}):
        moves += result
    elif result:
        meta["result"] = last
    if "game" not in defaults:
        fields |= _game_of_moves(moves, tags, defaults)
    return [fields | {"moves": moves, "meta": meta or None}]


def _moves(text: str, *, from_start: bool) -> list[str]:
    """`3...` is the second half of move 3, after a comment or in a set-up position."""
    above, *parts = _NUMBER.split(text)
    if above.strip():
        raise bad_message("it should go on with the number 1")
    moves: list[str] = []
    latest = 0 if from_start or not parts else int(parts[0]) - (len(parts[1]) == 1)
    for number, dots, group in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        words, is_new = re.findall(r"[^\s,;]+", group), len(dots) == 1
        if int(number) != latest + is_new or not 1 <= len(words) <= 1 + is_new:
            raise bad_message(f"it should go on with the number {latest + 1}, and one move or two")
        latest = int(number)
        moves += [word.rstrip("!?") for word in words]
    return moves


def _is_legal(fields: Fields) -> bool:
    try:
        return bool(read_play(game_of(fields), fields, Limits()))
    except RequestError:
        return False


def _game_of_moves(moves: list[str], tags: dict[str, str], defaults: Mapping[str, Any]) -> Fields:
    """A list does not name its game, but its moves may rule out the default."""
    joined = "".join(f"{move} " for move in moves).lower()
    if re.search("[0-9][-x][0-9]", joined) or ":" in tags.get("fen", ""):
        raise bad_message("it seems to be of checkers; name its game with --game")
    if re.fullmatch("(d3|c4|f5|e6) ([a-h][1-8] )*", joined) and "rule" not in tags:
        raise bad_message("it could be of Othello or of gomoku; name its game with --game")
    if re.fullmatch("([a-c][1-3] )*", joined) and not tags.keys() & {"rule", "size"}:
        return {}
    if re.fullmatch("[0-9 ]+", joined):
        return {"game": "connect4"}
    return {"game": gomoku_game(tags.get("rule", ""), tags.get("size", "15"), defaults)}
