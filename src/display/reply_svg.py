"""A reply as a picture: its board, with each move's value."""

from html import escape
from typing import Any

from plystorm.display import phrases
from plystorm.games.catalog import game_named
from plystorm.games.rules import Diagram, Rules
from plystorm.protocol.reply import MoveScore, Reply, claim_in

_CELL, _SMALL_CELL, _MARGIN, _LINE = 64, 30, 24, 20
_WIDEST_WITH_VALUES = 9
_LISTED_MOVES = 10
_LEAST_WIDTH = 440
_COLOURS = {"X": "#0b63c5", "O": "#c2410c", "win": "#1a7f37", "loss": "#a62430"}


def as_svg(reply: Reply) -> str:
    game = _game_of(reply)
    diagram = game.diagram(game.restore(reply.board, reply.to_move))
    scored = [each for each in reply.scores if each.score is not None]
    parts, lines, width, top = [], [phrases.verdict(reply)], _LEAST_WIDTH, 0
    has_room = diagram is not None and len(diagram.column_names) <= _WIDEST_WITH_VALUES
    if diagram:
        cell = _CELL if has_room else _SMALL_CELL
        parts = _board(diagram, cell, scored if has_room else [], reply.move)
        width = max(width, len(diagram.column_names) * cell + 2 * _MARGIN)
        top = len(diagram.rows) * cell + _MARGIN
    else:
        lines[:0] = reply.board.split("/")
    if not has_room:
        lines += [f"{each.move}: {_value(each)}" for each in scored[:_LISTED_MOVES]]
    lines += [phrases.effort(reply)] if reply.move else []
    parts += [_text(_MARGIN, top + _LINE * at, line) for at, line in enumerate(lines, 1)]
    height = top + _LINE * (len(lines) + 1)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="13" fill="#1f2933">'
        f'<rect width="100%" height="100%" fill="#fff"/>{"".join(parts)}</svg>'
    )


def _game_of(reply: Reply) -> Rules[Any]:
    """A reply does not say how its columns are numbered, but its moves show it."""
    game = game_named(reply.game)
    legal = game.moves(game.restore(reply.board, reply.to_move)) if reply.move else ()
    return game.numbered_from(int(set(legal) == {each.move for each in reply.scores}))


def _board(diagram: Diagram, cell: int, scored: list[MoveScore], best: str | None) -> list[str]:
    values = {diagram.targets[each.move]: each for each in scored}
    middle, parts = ' text-anchor="middle" dominant-baseline="central"', []
    for at, name in enumerate(diagram.column_names):
        parts.append(_text(_MARGIN + at * cell + cell // 2, _MARGIN // 2, name, middle))
    for at, name in enumerate(diagram.row_names):
        parts.append(_text(_MARGIN // 2, _MARGIN + at * cell + cell // 2, name, middle))
    for number, mark in enumerate("".join(diagram.rows)):
        row, column = divmod(number, len(diagram.column_names))
        x, y = _MARGIN + column * cell, _MARGIN + row * cell
        fill = "#d5f5e3" if number == diagram.targets.get(best or "") else "#fff"
        parts.append(f'<path d="M{x} {y}h{cell}v{cell}H{x}z" fill="{fill}" stroke="#cbd2d9"/>')
        x, y = x + cell // 2, y + cell // 2
        if mark != ".":
            parts.append(
                _text(x, y, mark, f'{middle} font-size="{cell // 2}" fill="{_COLOURS[mark]}"')
            )
        elif each := values.get(number):
            colour = _COLOURS.get(each.outcome or "", "#52606d")
            parts.append(_text(x, y, _value(each), f'{middle} font-size="11" fill="{colour}"'))
    return parts


def _value(each: MoveScore) -> str:
    return phrases.value_label(claim_in(each))


def _text(x: int, y: int, words: str, style: str = "") -> str:
    return f'<text x="{x}" y="{y}"{style}>{escape(phrases.printable(words))}</text>'
