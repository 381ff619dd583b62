"""Files as people save them give the same requests as clean ones."""

import json

import pytest

from plystorm.errors import RequestError
from plystorm.formats.reading.reader import Defaults
from plystorm.formats.reading.source import Source
from plystorm.settings import Limits

BOARDS = ["XX./OO./...", ".../.X./..."]
LINES = "XX.OO....\n....X....\n"
TABLE = "id,board\na,XX.OO....\nb,....X....\n"
OBJECTS = [{"board": board} for board in BOARDS]
SMALL = Limits(message_bytes=256)


@pytest.fixture
def read(tmp_path):
    def read(content, picked=None, **flags):
        """The entries, and what each comes to: a board, or the word error."""
        path = tmp_path / "input"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        defaults = Defaults(flags, SMALL, picked or {})
        entries = list(Source(path, defaults))
        requests = map(defaults.request, entries)
        return entries, [each.game.format(each.position) if each else "error" for each in requests]

    return read


@pytest.mark.parametrize("text", [LINES, TABLE, json.dumps(OBJECTS, indent=2)])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
def test_encodings_and_line_ends(read, text, line_end, encoding):
    assert read(text.replace("\n", line_end).encode(encoding))[1] == BOARDS


@pytest.mark.parametrize(
    "text",
    [
        "# boards\n\nXX.OO....  # X wins\n   \n// another\n....X....",
        "XX OO    \n    X    \n",
        "```text\n110220000\n000010000\n```\n",
        "X,X,,O,O,,,,\n,,,,X,,,,\n",
        "[1,1,0,2,2,0,0,0,0]\n[[0,0,0],[0,1,0],[0,0,0]]\n",
        '["XX.", "OO.", "..."]\n"....X...."\n',
        '{"board": "XX.OO...."},\nb2\n',
        "\ufeffXX.OO....\n\ufeff....X....\n\x1a",
        "\n".join(json.dumps(each, indent=2) for each in OBJECTS),
        json.dumps(OBJECTS),
        json.dumps(BOARDS),
        "[[1,1,0,2,2,0,0,0,0], [0,0,0,0,1,0,0,0,0]]",
        '# export\n[\n"XX.OO....",\n// note\n"....X....",\n]\n',
        "board\nXX.OO....\n....X....\n",
        "board\nX,X,,O,O,,,,\n,,,,X,,,,\n",
        "ID;Board;Note\n1;XX.OO....;a,b\n2;....X....;\n",
        "BOARD\tNote\nXX OO    \ta\n    X    \n",
        ' id , board \n 1 , XX.OO.... \n 2 , "....X...." \n',
        "sep=;\nMy boards, and moves\n;;\n\nid;board;\n1;XX.OO....;\n;;\n2;....X....;\n",
        "Board\nExported 2024-05-01\nid,board\n1,XX.OO....\n2,....X....\n",
        "id,board\n1,XX.OO....\n# 2,X........\n3,....X....\n",
        "#,board\n#1,XX.OO....\n# a note, in passing\n#,board\n#2,....X....\n",
        'board,note\n"X,X,,O,O,,,,","two\n\nlines"\n....X....,5" tall\n',
        'board\n="110220000"\n\'000010000\n',
        "board,moves,depth\nXX.OO....,,NA\n,b2,3.0\n",
    ],
)
def test_layouts(read, text):
    assert read(text)[1] == BOARDS


@pytest.mark.parametrize(
    "text",
    [
        "4453\n44\n",
        "4453 -2\n44 1\n",
        "4453\t-2\n44,1\n",
        "4 4 5 3\n4 4\n",
        "moves score\n4453 -2\n44 1\n",
        "Moves,Score\n4453.0,-2\n44.0,1\n",
        '["4453", "44"]',
    ],
)
def test_connect_four_lines(read, text):
    empty = "......./" * 4
    assert read(text, game="connect4")[1] == [empty + "...O.../..OXX..", empty + "...O.../...X..."]


def test_a_test_sets_score_goes_to_meta(read):
    entries, _ = read("44 1\n1 2\n", game="connect4")
    assert entries[1].fields == {"id": 2, "game": "connect4", "moves": "1", "meta": {"score": 2}}


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("\n4 4\n", 2, "ambiguous"),
        ("4453 2 1234 56\n", 1, "ambiguous"),
        ("44 53 21\n", 1, "ambiguous"),
        ("moves,n\n4.45312E+15,1\n", 2, "spreadsheet"),
        ("moves,n\n4,4,5,3\n", 2, "4 cells, but the header has 2"),
        ("board,n\n,1\n", 2, "empty"),
    ],
)
def test_a_doubtful_line_is_refused(read, text, line, cause):
    [entry], _ = read(text, game="connect4")
    assert entry.line == line
    assert cause in entry.error.message


@pytest.mark.parametrize(
    "text",
    [
        "XX.OO....\nnonsense\n....X....\n",
        'XX.OO....\n{"board": \n....X....\n',
        "XX.OO....\n{\n....X....\n",
        f"XX.OO....\n{'X' * 1000}\n....X....\n",
        'board,note\nXX.OO....,a\n.........,"stray\n....X....,"b"\n',
        f"board,note\nXX.OO....,a\n.........,{'n' * 1000}\n....X....,b\n",
        '["XX.OO....", {"board": oops}, "....X...."]',
        "board\nXX.OO....\n#N/A\n....X....\n",
        "id,board\n#1,XX.OO....\n#2,XX\n#3,....X....\n",
        '["XX.OO....", null, "....X...."]',
        json.dumps(["XX.OO....", {"meta": '\\"],' * 300}, "....X...."]),
    ],
    ids=lambda text: text[:40],
)
def test_a_bad_request_spoils_no_other(read, text):
    assert read(text)[1] == [BOARDS[0], "error", BOARDS[1]]


def test_a_bad_first_row_is_not_taken_for_a_title(read):
    assert read("id,board\n1,XX\nid,board\n2,XX.OO....\n")[1] == ["error", BOARDS[0]]


def test_an_array_that_is_cut_short_says_so(read):
    entries, found = read('[{"board": "XX.OO...."},\n')
    assert found == [BOARDS[0], "error"]
    assert "ends before" in entries[1].error.message


def test_an_array_on_one_line_is_read_in_pieces(read):
    items = [{"board": BOARDS[0], "meta": '"\\,]' * (n % 9) + "é" * (n % 7)} for n in range(400)]
    entries, _ = read(json.dumps(items))
    assert [entry.fields for entry in entries] == [
        {"id": place, **item} for place, item in enumerate(items, 1)
    ]


def test_ids_default_to_line_numbers(read):
    entries, _ = read('# first\nXX.OO....\n\n{"id": "mine"}\n{"id": null}\n')
    assert [entry.fields["id"] for entry in entries] == [2, "mine", 5]


def test_columns_are_fields_or_meta(read):
    text = "Game,Opening,Time (ms),café,n,n\n17,4453,50,Zoë,1,2\n".encode("cp1252")
    [entry], _ = read(text, {"moves": "opening", "game": ""}, game="connect4")
    meta = {"Game": "17", "café": "Zoë", "n": "1", "n 6": "2"}
    assert entry.fields == {
        "id": 2,
        "game": "connect4",
        "moves": "4453",
        "time_ms": "50",
        "meta": meta,
    }


def test_a_lines_own_limits_replace_the_flags(read):
    entries, _ = read('{}\n{"depth": 2}\n{"full_tree": false}\n', solve=True, book=False)
    assert [entry.fields for entry in entries] == [
        {"id": 1, "solve": True, "book": False},
        {"id": 2, "depth": 2, "book": False},
        {"id": 3, "solve": True, "full_tree": False, "book": False},
    ]


@pytest.mark.parametrize(
    ("content", "picked", "cause"),
    [
        ("name,position\nAnn,XX.OO....\n", {}, "--column 'board=position'"),
        ("board,Board\nXX.OO....,XX.OO....\n", {}, "two columns for board"),
        (TABLE, {"depth": "plies"}, "no column 'plies', only 'id', 'board'"),
        (LINES, {"board": "grid"}, "'grid'"),
        (b"PK\x03\x04", {}, "save it as CSV"),
    ],
)
def test_an_unreadable_file_gets_one_message(read, content, picked, cause):
    with pytest.raises(RequestError, match=cause):
        read(content, picked)
