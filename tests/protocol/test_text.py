"""Bytes as text, in each encoding that the docs promise."""

import io
import os

import pytest

from plystorm import RequestError
from plystorm.protocol import wire
from plystorm.protocol.text import decode_text, open_text
from plystorm.settings import Limits

TEXT = "board,name\nXX.OO....,Zoë’s €\n"  # noqa: RUF001
WIDE = ["utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"]


def read(content):
    return "".join(open_text(io.BufferedReader(io.BytesIO(content))))


@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("encoding", ["utf-8", *WIDE])
def test_a_file_is_unicode_with_or_without_a_byte_order_mark(encoding, mark):
    assert read((mark + TEXT).encode(encoding)) == TEXT


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_a_message_may_begin_with_a_byte_order_mark(encoding):
    assert decode_text(("\ufeff" + TEXT).encode(encoding)) == TEXT


@pytest.mark.parametrize("encoding", ["utf-8", *WIDE])
def test_a_message_with_no_mark_is_utf8_whatever_zeros_it_holds(encoding):
    content = "XX.OO....".encode(encoding)
    assert decode_text(content) == content.decode()


@pytest.mark.parametrize(
    ("junk", "code"),
    [
        (b"\0\1\2", "bad_board"),
        (b"\0\1\2\3\4", "bad_board"),
        (b"\0\xff\0\xff", "bad_message"),
        ("XX.OO....".encode("utf-32"), "bad_board"),
    ],
)
def test_binary_junk_keeps_its_error_code(junk, code):
    assert wire.decode(junk, Limits()).body.code == code


def test_windows_1252_is_read_in_a_file_but_not_in_a_message():
    content = TEXT.encode("cp1252")
    assert read(content) == TEXT
    with pytest.raises(UnicodeDecodeError):
        decode_text(content)


def test_windows_1252_may_first_show_far_into_a_file():
    text = "XX.OO....\n" * 10_000 + TEXT
    assert read(text.encode("cp1252")) == text


@pytest.mark.parametrize(
    "text", ["b2 a1\n", "4453\n", "a,Zoë\n", "4453 ½\n", "board\nXX.OO....,°\n"]
)
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16", *WIDE])
def test_a_tiny_file_is_read(text, encoding):
    assert read(text.encode(encoding)) == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-be"])
@pytest.mark.parametrize("shift", range(1, 5))
def test_no_character_is_cut_where_a_block_ends(encoding, shift):
    text = "X" * shift + "XX.OO....,🟡é" * 30 + "🟡" * 10_000
    assert read(text.encode(encoding)) == text


@pytest.mark.parametrize(
    "content", [TEXT.encode() * 1000 + TEXT.encode("cp1252"), b"b2,\x81\n", b"\0\1\2\3" * 9]
)
def test_bytes_of_no_one_encoding_are_refused(content):
    with pytest.raises(RequestError, match="not text in one of"):
        read(content)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16-le"])
def test_a_pipe_gives_each_line_as_it_comes(encoding):
    reading, writing = os.pipe()
    with os.fdopen(reading, "rb") as source, os.fdopen(writing, "wb", 0) as sink:
        sink.write("XX.OO....\n".encode(encoding))
        text = open_text(source)
        assert text.readline() == "XX.OO....\n"
        sink.write("b2,Zoë\n".encode(encoding))
        assert text.readline() == "b2,Zoë\n"


def test_a_character_that_is_cut_short_spoils_no_other():
    assert read(TEXT.encode("utf-16")[:-1]) == TEXT[:-1]
