def test_book_build_shows_progress_and_extends_a_book(plystorm, tmp_path):
    build = (
        "book",
        "build",
        "--game",
        "connect4:4x4",
        "--output",
        tmp_path / "b",
        "--line-plies",
        0,
    )
    first = plystorm(*build, "--plies", 1)
    assert first.status == 0
    assert "ply 1: 2 of 2 positions" in first.err
    assert ": 3 positions" in first.out
    assert plystorm(*build, "--plies", 1).err == ""
    assert ": 11 positions" in plystorm(*build, "--plies", 2).out


def test_only_connect4_has_books(plystorm):
    outcome = plystorm("book", "build", "--game", "tictactoe")
    assert outcome.status == 2
    assert "books are for Connect Four" in outcome.err
