"""The parameters that OpenSpiel is trusted with.

Anyone can name a game, and OpenSpiel checks little. A wrong number can end the process, at once or
many moves later, so a number is refused unless it is listed here.
"""

import re

MOST_FIRST_MOVES = 1024
MOST_PILES = 100

_ANY, _SOME, _SIDE, _WIDE = (0, 99), (1, 99), (1, 26), (2, 26)
_GO = {"board_size": (2, 19), "handicap": (0, 9), "komi": _ANY}
RANGES: dict[str, dict[str, tuple[int, int]]] = {
    "amazons": {"board_size": (6, 10)},
    "breakthrough": {"rows": _WIDE, "columns": _WIDE},
    "checkers": {"rows": (7, 26), "columns": _WIDE},
    "chinese_checkers": {"players": (2, 6), "max_moves": _SOME},
    "clobber": {"rows": _WIDE, "columns": _WIDE},
    "connect_four": {"rows": _SIDE, "columns": _SIDE, "x_in_row": _SIDE},
    "crazyhouse": {"insanity": _ANY},
    "cursor_go": _GO | {"max_cursor_moves": _ANY},
    "dots_and_boxes": {"num_rows": _SIDE, "num_cols": _SIDE},
    "go": _GO | {"max_game_length": _ANY},
    "gomoku": {"size": _SIDE, "dims": (1, 6), "connect": _SIDE},
    "havannah": {"board_size": (1, 15)},
    "hex": {"board_size": _WIDE, "num_rows": _WIDE, "num_cols": _WIDE},
    "hive": {"board_size": (1, 14)},
    "lines_of_action": {"max_game_length": _SOME},
    "mnk": {"m": _SIDE, "n": _SIDE, "k": _SIDE},
    "nim": {"pile_sizes": _ANY},
    "oware": {"num_houses_per_player": _SIDE, "num_seeds_per_house": _SOME},
    "quoridor": {"players": (2, 4), "board_size": (3, 25), "wall_count": _ANY},
    "twixt": {"board_size": (5, 24)},
    "y": {"board_size": _SIDE},
}
"""The least and the most of each."""

_NUMBER = r"[0-9]{1,2}(\.[0-9]{1,9})?"
_PARAMETER = rf"\w+=([Tt]rue|[Ff]alse|{_NUMBER}(;{_NUMBER})*)"
_GAME = re.compile(rf"(\w+)(?:\(({_PARAMETER}(,{_PARAMETER})*)?\))?")


def split_name(name: str) -> tuple[str, dict[str, str]]:
    """The game and its parameters, none of which can be a file or another game."""
    if not (match := _GAME.fullmatch(name)):
        raise ValueError("write it as openspiel:hex(board_size=5), with numbers below 100")
    pairs = [each.split("=") for each in (match[2] or "").split(",") if each]
    if len(parameters := dict(pairs)) < len(pairs):
        raise ValueError("a parameter is given twice")
    return match[1], parameters


def check_parameters(game: str, parameters: dict[str, str]) -> None:
    ranges, numbers = RANGES.get(game, {}), {}
    for name, text in parameters.items():
        if text.isalpha():
            continue
        if name not in ranges:
            raise ValueError(f"{game} takes no number named {name}, only {list(ranges)}")
        least, most = ranges[name]
        if ";" in text and name != "pile_sizes":
            raise ValueError(f"{name} is one number")
        numbers[name] = [int(float(each)) for each in text.split(";")]
        if not all(least <= each <= most for each in numbers[name]):
            raise ValueError(f"{name} must be from {least} to {most}")

    def given(name: str, default: int) -> int:
        return sum(numbers.get(name, [default]))

    if game == "gomoku" and given("size", 15) ** given("dims", 2) > MOST_FIRST_MOVES:
        raise ValueError(f"a board may have up to {MOST_FIRST_MOVES:,} cells")
    piles = numbers.get("pile_sizes", [])
    if len(piles) > MOST_PILES or sum(piles) > MOST_FIRST_MOVES:
        raise ValueError(f"up to {MOST_PILES} piles may hold up to {MOST_FIRST_MOVES:,} in all")
    if game == "hex" and parameters.get("swap", "").lower() == "true":
        side = given("board_size", 11)
        if given("num_rows", side) != given("num_cols", side):  # the mirrored cell may not exist
            raise ValueError("swap needs a square board")
