"""The records that gomoku and renju programs write: Piskvork's two, and SGF."""

import re
from collections.abc import Iterator, Mapping
from itertools import product
from string import ascii_lowercase
from typing import Any

from plystorm.games.wording import quoted
from plystorm.protocol.position import game_of
from plystorm.protocol.values import bad_message

Fields = dict[str, Any]

TIMED_MOVE = r"[ \t]*([0-9]{1,2}) ?, ?([0-9]{1,2})(?: ?, ?-?[0-9]+)?[ \t]*"
PSQ_HEADER = r"\s*Piskvorky ([0-9]+)x([0-9]+)"
_RULES = {
    "gomoku": "0|freestyle|fastgame",
    "gomoku-exact": "1|standard",
    "renju": "4|renju|rif|jonsson|sakata|soosyrv|taraguchi|tarannikov|yamaguchi",
}
"""Gomocup's numbers and leagues, and renju's opening rules. A name may have numbers after it."""


def gomoku_game(rule: str, size: str, defaults: Mapping[str, Any]) -> str:
    """Where the record names no rule that is known, the one that was asked for holds."""
    name = re.sub(r"(?<=[a-z])[-_ 0-9]+$", "", rule.lower())
    family = next((each for each in _RULES if re.fullmatch(_RULES[each], name)), None)
    if name in ("caro", "8", "9"):
        raise bad_message(f"its rule {quoted(rule)} is caro, which Plystorm does not play")
    if not (family := family or _asked_for(defaults)) and rule:
        choices = ", ".join(_RULES)
        raise bad_message(f"its rule {quoted(rule)} is not known; --game may name one of {choices}")
    return (family or "gomoku") + ("" if size in ("15", "15x15") else f":{size}")


def _asked_for(defaults: Mapping[str, Any]) -> str | None:
    family = game_of(defaults).name.partition(":")[0]
    return family if family in _RULES else None


def read_psq(text: str, defaults: Mapping[str, Any]) -> list[Fields]:
    header, *lines = text.strip().splitlines()
    moves, rest = _timed_moves(lines, first=1)
    rules = [match[1] for line in rest if (match := re.fullmatch(r"-?[0-9]+,\s*(.+)", line))]
    names = [line for line in rest if not re.fullmatch(r"-?[0-9]+(,.+)?", line)]
    size = "x".join(re.findall(PSQ_HEADER, header)[0])
    game = gomoku_game(rules[0] if rules else "", size, defaults)
    return [{"game": game, "moves": moves, "meta": {"players": names[:2]} if names else None}]


def read_rec(text: str, defaults: Mapping[str, Any]) -> list[Fields]:
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    moves, rest = _timed_moves(lines[2:], first=0)
    if rest not in ([], ["-1"]) or not moves:
        raise bad_message("it should have two names, and then moves such as 10,10,703")
    game = gomoku_game("", "20", defaults)
    return [{"game": game, "moves": moves, "meta": {"players": lines[:2]}}]


def _timed_moves(lines: list[str], first: int) -> tuple[list[str], list[str]]:
    """The moves, whose cells count from `first`, and the lines after them."""
    moves: list[str] = []
    rest: list[str] = []
    for line in filter(str.strip, lines):
        if match := re.fullmatch(TIMED_MOVE, line):
            if rest:
                raise bad_message(f"move {len(moves) + 1} is {quoted(rest[0])}, not x,y,time")
            x, y = int(match[1]) - first, int(match[2]) - first
            # The game refuses a cell that it lacks.
            moves.append(f"{ascii_lowercase[x]}{y + 1}" if 0 <= x < 26 else line)
        else:
            rest.append(line.strip())
    if rest and re.fullmatch(r"[0-9]+,[0-9]*,?", rest[0]):
        raise bad_message(f"it is cut short in move {len(moves) + 1}")
    return moves, rest


def read_sgf(text: str, defaults: Mapping[str, Any]) -> list[Fields]:
    from sgfmill import sgf_grammar

    try:
        trees = sgf_grammar.parse_sgf_collection(text.encode(errors="replace"))
    except ValueError as error:
        raise bad_message(str(error).partition(": ")[2] or str(error)) from None

    def decoded(node: Mapping[str, list[bytes]]) -> dict[str, list[str]]:
        text_of = sgf_grammar.simpletext_value
        return {name: [text_of(each).decode().strip() for each in node[name]] for name in node}

    games = [list(map(decoded, sgf_grammar.main_sequence_iter(tree))) for tree in trees]
    return [_sgf_game(nodes, defaults) for nodes in games]


def _sgf_game(nodes: list[dict[str, list[str]]], defaults: Mapping[str, Any]) -> Fields:
    root = {name: values[0] for name, values in nodes[0].items()}
    if root.get("GM", "1") not in (("1", "4", "5") if _asked_for(defaults) else ("4",)):
        raise bad_message("it is of another game than gomoku, GM[4], unless --game names its rule")
    size = root.get("SZ", "15").replace(":", "x")
    fields: Fields = {"game": gomoku_game(root.get("RU", ""), size, defaults)}
    first, fields["moves"] = _sgf_moves(nodes)
    if first:
        fields["to_move"] = "O" if first == "W" else "X"
    set_up = {"X": nodes[0].get("AB", ()), "O": nodes[0].get("AW", ())}
    stones = {cell: mark for mark in set_up for each in set_up[mark] for cell in _cells(each)}
    if stones:
        fields["board"] = [stones.pop(each, ".") for each in game_of(fields).move_names]
    if stones:
        raise bad_message(f"it sets a stone on {next(iter(stones))}, which is off the board")
    named = {"black": "PB", "white": "PW", "result": "RE", "date": "DT"}
    meta = {key: root[name] for key, name in named.items() if root.get(name)}
    return fields | {"meta": meta or None}


def _sgf_moves(nodes: list[dict[str, list[str]]]) -> tuple[str | None, list[str]]:
    """The side that begins, if the record says, and the moves."""
    moves: list[str] = []
    first = last = None
    for node in nodes:
        for name, (value, *_) in node.items():
            # The standard's own names have one or two letters.
            is_private = len(name) > 2 and re.fullmatch("[a-z]{2}([,:][a-z]{2})*", value)
            if is_private or (name in ("AB", "AW", "AE") and node is not nodes[0]):
                raise bad_message(f"it places or removes stones with {name}, which is not read")
            if name in ("B", "W"):
                if name == last:
                    cause = "is by the same side as the one before it"
                    raise bad_message(f"move {len(moves) + 1} {cause}")
                if value in ("", "tt") and (not value or nodes[0].get("SZ") != ["20"]):
                    raise bad_message(f"move {len(moves) + 1} is a pass, which gomoku lacks here")
                first, last = first if moves else name, name
                moves += _cells(value.replace(":", " "))
        first = first if moves else node.get("PL", [first])[0]
    if last and nodes[-1].get("PL") == [last]:
        raise bad_message("its last PL gives one side two turns in a row")
    return first, moves


def _cells(points: str) -> Iterator[str]:
    """Of one point, or of the rectangle between two."""
    if not re.fullmatch("[a-z]{2}(:[a-z]{2})?", points):
        raise bad_message(f"{quoted(points)} is no point of the board")
    left, top, right, bottom = map(ascii_lowercase.index, points[:2] + points[-2:])
    for x, y in product(ascii_lowercase[left : right + 1], range(top, bottom + 1)):
        yield f"{x}{y + 1}"
