import random

import pytest

from plystorm import SetupError
from plystorm.engine.book_builder import BookBuilder
from plystorm.games.catalog import game_named
from plystorm.scoring.book import Book, _read_books, own_book_path

SMALL = game_named("connect4:5x4")


class Interrupted(Exception):
    pass


def build(engine, path, on_solved=lambda *_: None):
    return BookBuilder(SMALL, engine, path, on_solved).build(plies=3, line_plies=6)


def after(game, moves):
    position = game.start()
    for move in moves:
        position = game.play(position, move)
    return position


def test_a_book_agrees_with_the_search(engine, embedded, tmp_path):
    book = build(engine, tmp_path / "small.book")
    rng = random.Random(4)
    for _ in range(40):
        moves = rng.choices("12345", k=rng.randrange(4))
        reply = embedded.analyze(game=SMALL.name, moves=moves, solve=True, all_scores=True)
        score, move = book.look_up(after(SMALL, moves))
        assert score == reply.score == {each.move: each.score for each in reply.scores}[move]


@pytest.mark.parametrize("own_parity", [0, 1])
def test_either_side_stays_in_the_book_against_any_play(embedded, tmp_path, own_parity):
    book = build(embedded, tmp_path / "small.book")
    level = [SMALL.start()]
    for ply in range(7):
        level = [
            SMALL.play(each, move)
            for each in level
            for move in ([book.look_up(each).move] if ply % 2 == own_parity else SMALL.moves(each))
        ]
    assert len(level) > 100


def test_a_build_resumes(embedded, tmp_path):
    def interrupt(ply, known, total):
        if known == 20:
            raise Interrupted

    path = tmp_path / "small.book"
    with pytest.raises(Interrupted):
        build(embedded, path, interrupt)
    assert not path.exists()
    steps = []
    build(embedded, path, lambda *step: steps.append(step))
    assert steps[0][:2] == (3, 20)
    assert [each.name for each in tmp_path.iterdir()] == ["small.book"]


def test_engines_use_a_built_book_unless_told_not_to(embedded, tmp_path, monkeypatch):
    monkeypatch.setenv("PLYSTORM_HOME", str(tmp_path))
    build(embedded, own_book_path(SMALL))
    _read_books.cache_clear()
    try:
        embedded.clear_table()
        assert embedded.analyze(game=SMALL.name, solve=True, all_scores=True).nodes == 0
        assert embedded.analyze(game=SMALL.name, solve=True, book=False).nodes > 0
        assert embedded.analyze(game=SMALL.name, depth=4).outcome is None
    finally:
        _read_books.cache_clear()


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda content: content[:-3], "damaged"),
        (lambda content: content[:-1] + b"\x63", "damaged"),
        (lambda content: b"", "not a book"),
        (lambda content: b"[1]\n", "not a book"),
        (lambda content: content.replace(b'_book": 1', b'_book": 2'), "format is 2"),
        (lambda content: content.replace(b"5x4", b"6x4"), "is for connect4:6x4"),
    ],
)
def test_a_bad_file_is_refused_and_left_alone(embedded, tmp_path, damage, cause):
    path = tmp_path / "small.book"
    BookBuilder(SMALL, embedded, path, lambda *_: None).build(1, 0)
    damaged = damage(path.read_bytes())
    path.write_bytes(damaged)
    with pytest.raises(SetupError, match=cause):
        build(embedded, path)
    assert path.read_bytes() == damaged


def test_format_1_stays_readable():
    content = (
        b'{"plystorm_book": 1, "game": "connect4:5x4", "stones": 1, "crc": 765836043}\n'
        b"\x00\x00\x00\x01\x01\x13"
    )
    book = Book(SMALL, content)
    assert book.look_up(after(SMALL, "1")) == (1_000_000 - 19, "2")
    assert book.look_up(after(SMALL, "5")) == (1_000_000 - 19, "4")
    assert book.look_up(after(SMALL, "2")) is None
