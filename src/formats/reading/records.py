"""Records of whole games, as other programs write them. Each becomes a request's fields."""

import re
from collections.abc import Callable, Mapping
from string import ascii_lowercase
from typing import Any, NamedTuple

from plystorm.errors import RequestError
from plystorm.games.wording import quoted
from plystorm.protocol.position import game_of
from plystorm.protocol.values import bad_message

Fields = dict[str, Any]

_TIMED_MOVE = r"[ \t]*([0-9]{1,2}) ?, ?([0-9]{1,2})(?: ?, ?-?[0-9]+)?[ \t]*"
_PSQ_HEADER = r"\s*Piskvorky ([0-9]+)x([0-9]+)"
_SGF_VALUE = re.compile(r"\[(?:\\.|[^\]\\])*+\]", re.DOTALL)
_TAG = r'\s*\[(\w+) "(.*)"\]'
_MOVE_NUMBER = re.compile(r"(?<!\S)([0-9]{1,3})(?:\.+|\))")
_RESULT = re.compile(r"\s(1-0|0-1|1/2-1/2|½-½|\*)\s*$")
_GOMOKU_RULES = {
    **dict.fromkeys(("freestyle", "0"), "gomoku"),
    **dict.fromkeys(("standard", "1"), "gomoku-exact"),
    **dict.fromkeys(("renju", "4"), "renju"),
}
"""By name, and by Gomocup's number."""


class Form(NamedTuple):
    name: str
    opening: re.Pattern[str]
    """How a text of this form begins."""
    begins_next: Callable[[list[str], str], bool] | None
    """Whether a line begins another game, after these lines. None if a game is just one line."""
    read: Callable[[str, Mapping[str, Any]], list[Fields]]
    """Takes one such piece, and the default fields. Raises RequestError."""


def form_of(text: str) -> Form | None:
    return next((form for form in _FORMS if form.opening.match(text)), None)


def _psq(text: str, defaults: Mapping[str, Any]) -> list[Fields]:
    header, *lines = text.strip().splitlines()
    width, height = re.findall(_PSQ_HEADER, header)[0]
    moves, rest = _timed_moves(lines)
    rules = [match[1] for line in rest if (match := re.fullmatch(r"[0-9]+,([A-Za-z]+)", line))]
    names = [line for line in rest if not re.fullmatch(r"-?[0-9]+(,[A-Za-z]+)?", line)]
    if rules and rules[0].lower() not in _GOMOKU_RULES:
        raise bad_message(f"its rule is {quoted(rules[0])}, not Freestyle, Standard or Renju")
    game = _gomoku(rules[0] if rules else "", f"{width}x{height}", defaults)
    return [{"game": game, "moves": moves, "meta": {"players": names[:2]} if names else None}]


def _rec(text: str, defaults: Mapping[str, Any]) -> list[Fields]:
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    moves, rest = _timed_moves(lines[2:])
    if rest or not moves:
        raise bad_message("it should have two names, and then moves such as 10,10,703")
    return [{"game": _gomoku("", "20", defaults), "moves": moves, "meta": {"players": lines[:2]}}]


def _timed_moves(lines: list[str]) -> tuple[list[str], list[str]]:
    """The moves, and the lines after them."""
    moves: list[str] = []
    rest: list[str] = []
    for line in filter(str.strip, lines):
        if match := re.fullmatch(_TIMED_MOVE, line):
            if rest:
                raise bad_message(f"move {len(moves) + 1} is {quoted(rest[0])}, not x,y,time")
            moves.append(_cell(int(match[1]), int(match[2])))
        else:
            rest.append(line.strip())
    if rest and re.fullmatch(r"[0-9]+,[0-9]*,?", rest[0]):
        raise bad_message(f"it is cut short in move {len(moves) + 1}")
    return moves, rest


def _cell(x: int, y: int) -> str:
    """From 1. The game refuses a cell that it lacks."""
    return f"{ascii_lowercase[x - 1]}{y}" if 1 <= x <= len(ascii_lowercase) else f"{x},{y}"


def _gomoku(rule: str, size: str, defaults: Mapping[str, Any]) -> str:
    """A record that does not name its rule has the one that was asked for."""
    asked = game_of(defaults).name.partition(":")[0]
    family = _GOMOKU_RULES.get(rule.lower(), asked if asked in _GOMOKU_RULES.values() else "gomoku")
    return family if size in ("15", "15x15") else f"{family}:{size}"


def _sgf(text: str, defaults: Mapping[str, Any]) -> list[Fields]:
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
    if root.get("GM", "4" if "game" in defaults else "1") != "4":
        raise bad_message("it is of another game than gomoku, which has GM[4]")
    if any(node.keys() & {"AB", "AW", "AE"} for node in nodes[1:]):
        raise bad_message("it adds or removes stones in mid-game")
    size = root.get("SZ", "15").replace(":", "x")
    fields: Fields = {"game": _gomoku(root.get("RU", ""), size, defaults)}

    def cell(point: str) -> str:
        if not re.fullmatch("[a-z]{2}", point):
            raise bad_message(f"{quoted(point)} is no point of the board")
        return _cell(*(ascii_lowercase.index(each) + 1 for each in point))

    played = [(side, node[side][0]) for node in nodes for side in "BW" if side in node]
    for number, (side, _) in enumerate(played[1:], 2):
        if side == played[number - 2][0]:
            raise bad_message(f"move {number} is by the same side as the one before it")
    if first := played[0][0] if played else root.get("PL"):
        fields["to_move"] = "O" if first == "W" else "X"
    stones = {cell(at): mark for mark, name in ("XB", "OW") for at in nodes[0].get(f"A{name}", ())}
    if stones:
        fields["board"] = [stones.pop(each, ".") for each in game_of(fields).move_names]
    if stones:
        raise bad_message(f"it sets a stone on {next(iter(stones))}, which is off the board")
    named = {"black": "PB", "white": "PW", "result": "RE", "date": "DT"}
    meta = {key: root[name] for key, name in named.items() if root.get(name)}
    return fields | {"moves": [cell(point) for _, point in played], "meta": meta or None}


def _is_whole_sgf(lines: list[str]) -> bool:
    outside = _SGF_VALUE.sub("", "\n".join(lines))
    return "[" not in outside and outside.count("(") <= outside.count(")")


def _move_list(text: str, defaults: Mapping[str, Any]) -> list[Fields]:
    meta = dict(re.findall(_TAG, text))
    text = re.sub(rf"{_TAG}|\{{[^}}]*\}}", " ", text)
    if result := _RESULT.search(text):
        text, meta["result"] = text[: result.start()], result[1]
    _, *parts = _MOVE_NUMBER.split(text)
    moves: list[str] = []
    for expected, (number, group) in enumerate(zip(parts[::2], parts[1::2], strict=True), 1):
        words = re.findall(r"[^\s,;]+", group)
        if int(number) != expected or not 1 <= len(words) <= 2:
            raise bad_message(f"it should go on with the number {expected}, and one move or two")
        moves += [word.rstrip("!?") for word in words]
    fields: Fields = {"moves": moves, "meta": meta or None}
    # A list does not name its game, but its moves may rule out the default.
    if "game" not in defaults and not all(re.fullmatch("[a-cA-C][1-3]", each) for each in moves):
        gomoku = _gomoku(meta.get("Rule", ""), "15", defaults)
        fields["game"] = "connect4" if all(map(str.isdigit, moves)) else gomoku
    return [fields]


def _link(text: str, defaults: Mapping[str, Any]) -> list[Fields]:
    """A link counts its columns from 1, whatever the reply is to do."""
    digits = re.findall(r"[?&]pos=([^&#\s]*)", text)[0]
    game = game_of(defaults)
    if not game.notation.numbered_moves:
        game = game_of({**defaults, "game": "connect4"})
    columns = dict(zip("123456789", game.move_names, strict=False))
    if not set(digits) <= columns.keys():
        raise bad_message(f"its position {quoted(digits)} is not columns from 1 to {len(columns)}")
    return [{"game": game.name, "moves": [columns[each] for each in digits]}]


_FORMS = (
    Form(
        "a Piskvork record",
        re.compile(_PSQ_HEADER),
        lambda _, line: bool(re.match(_PSQ_HEADER, line)),
        _psq,
    ),
    Form(
        "an SGF record",
        re.compile(r"\s*\(\s*(;|$)"),
        lambda before, line: line.lstrip().startswith("(") and _is_whole_sgf(before),
        _sgf,
    ),
    Form(
        "a numbered list of moves",
        re.compile(rf"{_TAG}|\s*1(\.\s+|\)\s*|\.(?=[a-zA-Z]))[^\s.]"),
        lambda before, line: (
            bool(re.match(rf"\s*1[.)]|{_TAG}", line)) and not re.match(_TAG, before[-1])
        ),
        _move_list,
    ),
    Form("a solver's link", re.compile(r"\s*\S*[?&]pos=\S*\s*$"), None, _link),
    Form(
        "a Gomocup record",
        re.compile(rf"\s*((?!{_TIMED_MOVE}\n)[^\n]+\n\s*){{2}}[0-9]+,[0-9]+,[0-9]+[ \t]*(\n|$)"),
        lambda before, line: (
            bool(re.fullmatch(_TIMED_MOVE, before[-1])) and not re.match("[0-9]+,", line)
        ),
        _rec,
    ),
)


def read_record(form: Form, text: str, defaults: Mapping[str, Any]) -> list[Fields]:
    try:
        return form.read(text, defaults)
    except RequestError as error:
        message = f"this seems to be {form.name}, but {error.message}"
        raise RequestError(error.code, error.field, message) from None
