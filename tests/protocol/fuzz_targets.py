"""What must hold for any input. Hypothesis tries these in CI, and fuzz.py tries them for longer."""

import json
import tempfile
from pathlib import Path

import msgpack

from plystorm.errors import RequestError
from plystorm.formats.reading.reader import Defaults
from plystorm.formats.reading.source import Source
from plystorm.protocol import wire
from plystorm.protocol.parse import parse_request
from plystorm.protocol.reply import Reply, error_fields
from plystorm.protocol.request import Request
from plystorm.settings import Limits

# Small, so that short inputs reach them.
LIMITS = Limits(message_bytes=256, nesting=4, id_length=64)
GAMES = ["tictactoe", "connect4", "connect4:4x4", "mnk:4,3,3", "mnk:1,3,2", "mnk:4,1,2"]


def message(data):
    """Decoding never raises, and a reply to whatever arrived can be sent in either encoding."""
    decoded = wire.decode(data, LIMITS)
    if isinstance(decoded.body, Request):
        _check_position(decoded.body)
    fields = error_fields(decoded.body) if isinstance(decoded.body, RequestError) else {}
    reply = Reply.addressed(fields, decoded.id, decoded.meta)
    json.dumps(reply, allow_nan=False)
    for encoding, read in (("json", json.loads), ("msgpack", msgpack.unpackb)):
        assert read(wire.encode(reply, encoding)) == reply


def position(data):
    """A first byte picks the game. Then come board, moves and markers, with NULs between."""
    parts = data[1:].decode(errors="surrogateescape").split("\0")
    fields = {
        name: text or None
        for name, text in zip(("board", "moves", "markers", "to_move"), parts, strict=False)
    }
    try:
        request = parse_request({"game": _game(data), **fields}, LIMITS)
    except RequestError as error:
        assert error.message.isprintable()  # noqa: PT017
    else:
        _check_position(request)


def file(data):
    """A first byte picks the game. The file is refused whole, or its entries come in order."""
    defaults = Defaults({"game": _game(data)}, LIMITS)
    with tempfile.NamedTemporaryFile() as saved:
        saved.write(data[1:])
        saved.flush()
        try:
            source = Source(Path(saved.name), defaults)
        except RequestError:
            return
        entries = list(source)
    lines = [entry.line for entry in entries]
    assert lines == sorted(lines)
    for entry in entries:
        if request := defaults.request(entry):
            _check_position(request)


def _game(data):
    return GAMES[data[0] % len(GAMES)] if data else None


def _check_position(request):
    """A reply's board and side, sent back, are the same position."""
    game, accepted = request.game, request.position
    again = {"game": game.name, "board": game.format(accepted), "to_move": accepted.to_move}
    assert parse_request(again, LIMITS).position == accepted


TARGETS = {"message": message, "position": position, "file": file}

SEEDS = {
    "message": [
        b"XX.OO....",
        b'{"id": "r1", "meta": {"a": [1.5, null]}, "board": [[1,0,0],[0,2,0],[0,0,0]], "depth": 2}',
        b'{"game": "connect4:5x4", "moves": [4, "4"], "solve": "true", "deadline_ms": 2.5}',
        b'{"board": "AB.......", "markers": ["A", "B"], "reply_to": "plystorm.replies"}',
        b'{"cancel": 7}',
        wire.encode({"id": 1, "meta": [{"a": 2.5}], "board": ["X", *range(2, 10)]}, "msgpack"),
    ],
    "position": [
        b"\0X|X| \n-+-+-\nO|O| \n-+-+-\n | | \0c2 a3",
        b"\0[['A', 'B', None], '...', [0, 0, 0]]\0\0A,B\0B",
        b"\x01\x004 4,53",
        b"\x02..../..../..../XO..\x00[1, 2]",
    ],
    "file": [
        b'\0Title\r\nID;Board;Note\r\n1;XX.OO....;"a\nb"\r\n# c\n2;="000000001";\n',
        b'\0[\n{"board": "XX.OO....", "meta": "a\\"]"},\n"X........"]',
        b'\x014453 -2\n4 4 5\n{\n "moves": "4"\n}\n{"depth": 2}\n',
        b"\0" + "XX.OO....\n[1,0,0,0,0,0,0,0,0]\n".encode("utf-16"),
    ],
}
