"""Messages as bytes."""

import json

import msgpack
import pytest

from plystorm.protocol.request import Cancel
from plystorm.protocol.wire import decode, encode
from plystorm.settings import Limits

LIMITS = Limits()
ADDRESS = {"id": "r1", "meta": {"é": [1, 2.5, None]}, "reply_to": "plystorm.replies.mine"}
ENCODERS = {"json": lambda fields: json.dumps(fields).encode(), "msgpack": msgpack.packb}


def address_of(message):
    return {"id": message.id, "meta": message.meta, "reply_to": message.reply_to}


@pytest.mark.parametrize(
    "payload",
    [
        b"XX.OO....",
        b"XX OO    \r\n",
        b"110220000",
        b'"XX.OO...."',
        b"[1, 1, 0, 2, 2, 0, 0, 0, 0]",
        b' {"board": "XX.OO...."}\n',
        '{"board": "XX.OO...."}'.encode("utf-8-sig"),
        '{"board": "XX.OO...."}'.encode("utf-16"),
        msgpack.packb({"board": "XX.OO...."}),
    ],
)
def test_a_board_in_any_form(payload):
    request = decode(payload, LIMITS).body
    assert request.game.format(request.position) == "XX./OO./..."


@pytest.mark.parametrize("encoding", ENCODERS)
class TestEitherEncoding:
    def test_a_request_keeps_its_address_and_encoding(self, encoding):
        message = decode(ENCODERS[encoding]({**ADDRESS, "depth": 2}), LIMITS)
        assert (address_of(message), message.encoding, message.body.depth) == (ADDRESS, encoding, 2)

    def test_so_does_a_bad_one(self, encoding):
        message = decode(ENCODERS[encoding]({"board": "?", **ADDRESS}), LIMITS)
        assert (address_of(message), message.body.code) == (ADDRESS, "bad_board")

    def test_only_the_bad_part_of_an_address_is_dropped(self, encoding):
        message = decode(ENCODERS[encoding]({**ADDRESS, "id": []}), LIMITS)
        assert address_of(message) == {**ADDRESS, "id": None}

    @pytest.mark.parametrize(
        ("name", "topic", "code"),
        [
            ("reply_to", "secret", "bad_reply_to"),
            ("reply_to", ["secret"], "bad_reply_to"),
            *[
                (name, "plystorm.replies.secret", "unknown_field")
                for name in ("replyTo", "REPLY-TO", "repy_to", "response_topic")
            ],
            ("replyto", "secret", "unknown_field"),
        ],
    )
    def test_a_mistyped_reply_to_leaves_only_the_id(self, encoding, name, topic, code):
        fields = {"id": "r1", "depth": "secret", "meta": "secret", name: topic}
        message = decode(ENCODERS[encoding](fields), LIMITS)
        assert (message.id, message.body.code, message.body.field) == ("r1", code, name)
        assert "secret" not in repr(message)

    def test_another_mistyped_field_keeps_the_meta(self, encoding):
        assert decode(ENCODERS[encoding]({"dept": 3, "meta": 5}), LIMITS).meta == 5

    def test_an_oversized_request_is_answered_under_its_id(self, encoding):
        message = decode(ENCODERS[encoding]({"meta": "m" * 70_000, "id": 7}), LIMITS)
        assert (message.id, message.meta, message.body.code) == (7, None, "over_limit")
        assert "limits.message_bytes" in message.body.message

    def test_cancel(self, encoding):
        assert decode(ENCODERS[encoding]({"cancel": 7}), LIMITS).body == Cancel(7)
        for fields in ({"cancel": None}, {"cancel": 7, "depth": 2}):
            assert decode(ENCODERS[encoding](fields), LIMITS).body.field == "cancel"

    def test_a_reply_comes_back_as_it_went(self, encoding):
        read = json.loads if encoding == "json" else msgpack.unpackb
        assert read(encode(ADDRESS, encoding)) == ADDRESS
        assert encode(ADDRESS, encoding)[:1] == ENCODERS[encoding](ADDRESS)[:1]


@pytest.mark.parametrize(
    ("payload", "code", "cause"),
    [
        (None, "bad_message", "empty"),
        (b"\r\n", "bad_message", "empty"),
        (b"hello", "bad_board", "holds 'h'"),
        (b"{'board': 1}", "bad_message", "not valid JSON"),
        (b"\xff\xd8\xff", "bad_message", "neither UTF-8"),
        (b'[{"id": 1}]', "bad_message", "one request"),
        (b'{"depth": ' + b"9" * 5000 + b"}", "bad_message", "too long"),
        (b'{"meta": NaN}', "bad_field", "nan"),
        (b'{"meta": "\\ud800"}', "bad_field", "Unicode"),
        (b"[" * 30_000, "over_limit", "limits.nesting"),
        (b"\x91" * 30_000, "over_limit", "limits.nesting"),
        (b"\x81\xa2id", "bad_message", "cut short"),
        (b"\x80\x80", "bad_message", "more bytes follow"),
        (b"\x81\x90\x01", "bad_message", "damaged"),
        (b"\x81\x01\x01", "unknown_field", "name is text"),
        (b"\x81\xa2id\xa1\xff", "bad_field", "Unicode"),
        (msgpack.packb({"meta": msgpack.ExtType(1, b"")}), "bad_field", "ExtType"),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_malformed_messages(payload, code, cause):
    error = decode(payload, LIMITS).body
    assert error.code == code
    assert cause in error.message


def test_broken_json_keeps_a_leading_id():
    assert decode(b'{"id": "r1", "board": "XX', LIMITS).id == "r1"
    assert decode(b'{"id": 12, "board": ', LIMITS).id == 12
    assert decode(b'{"id": 12', LIMITS).id is None
