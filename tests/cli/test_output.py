"""What a command does to a file that is already there, and the encoding of what it writes."""

import json
import os

import pytest

GAMES = "moves,who\n44,Zoë\n4453,Ann\n"


@pytest.fixture
def analyze(plystorm, tmp_path):
    def run(*flags, text=GAMES, output="out"):
        (tmp_path / "in").write_text(text)
        common = "--table-mb=1", "--output", tmp_path / output
        return plystorm("analyze", tmp_path / "in", *common, *flags)

    return run


def test_each_earlier_output_is_kept(analyze, tmp_path):
    written = []
    for depth in (1, 2):
        assert analyze("--game=connect4", "--depth", depth).status == 0
        written.append((tmp_path / "out").read_text())
    assert "out.2" in analyze(text="").err
    analyze(text="")
    assert [(tmp_path / name).read_text() for name in ("out.1", "out.2", "out")] == [*written, ""]
    assert not (tmp_path / "out.3").exists()
    again = "--game=connect4", "--resume", "--depth=1"
    assert analyze(*again, output="out.1").status == 0
    assert "--depth 2" in analyze(*again, output="out.2").err


def test_a_link_is_written_through_and_a_private_file_stays_private(analyze, tmp_path):
    (real := tmp_path / "real").write_text("mine")
    real.chmod(0o600)
    (tmp_path / "out").symlink_to(real)
    analyze(text="b2\n")
    assert json.loads(real.read_text())["board"] == ".../.X./..."
    kept = tmp_path / "real.1"
    assert (kept.read_text(), kept.stat().st_mode & 0o777) == ("mine", 0o600)


def test_a_device_gets_no_file_beside_it(analyze, tmp_path):
    assert analyze(text="b2\n", output=os.devnull).status == 0
    assert not os.path.exists(f"{os.devnull}.flags")  # noqa: PTH110


@pytest.mark.parametrize("form", ["json", "csv"])
@pytest.mark.parametrize(
    ("other", "words"),
    [
        ("--game=connect4 --depth=3", "with --depth 2, and this run has --depth 3"),
        ("--game=connect4", "with --depth 2, and this run has --time-ms 1000"),
        ("--game=connect4 --depth=2 --no-book", "no --book, and this run has --no-book"),
        ("--game=connect4 --depth=2 --level=3", "--level 3"),
        ("--game=connect4 --depth=2 --first-column=0", "--first-column 0"),
        ("--game=connect4 --depth=2 --column=id=who", "--column id=who"),
        ("--game=connect4:8x7 --depth=2", "--game connect4, and this run has --game connect4:8x7"),
    ],
)
def test_resume_names_a_flag_that_differs(analyze, tmp_path, form, other, words):
    analyze("--game=connect4", "--depth=2", "--format", form)
    (tmp_path / "out").write_text(torn := (tmp_path / "out").read_text()[:-5])
    status, _, err = analyze(*other.split(), "--format", form, "--resume")
    assert (status, (tmp_path / "out").read_text()) == (2, torn)
    assert words in err


def test_resume_takes_the_same_flags_in_other_words(analyze):
    analyze(text="b2\n")
    same = "--game=tictactoe", "--time-ms=1000", "--level=10", "--book", "--threads=1"
    assert analyze(*same, "--resume", text="b2\na1\n") == (0, "", "")


def test_resume_notices_edited_rules(spawn, tmp_path, request):
    source = (request.config.rootpath / "examples" / "nim.py").read_text()
    (tmp_path / "in").write_text("{}\n")
    for edit, status in (("", 0), ("\nNim.evaluate = lambda self, state: 1\n", 2)):
        (tmp_path / "nim.py").write_text(source + edit)
        flags = "--game-file=nim.py --game=nim --depth=1 --format=csv --output=out --resume"
        process = spawn("analyze", "in", *flags.split(), cwd=tmp_path)
        assert process.wait(timeout=60) == status
    assert "has been edited" in process.stderr.read()


@pytest.mark.parametrize("form", ["json", "csv"])
def test_without_its_flags_a_file_is_judged_by_its_replies(analyze, tmp_path, form):
    flags = "--format", form, "--resume"
    analyze("--game=connect4", "--depth=2", *flags)
    (tmp_path / "out.flags").unlink()
    for limit in ("--depth=3", "--solve"):
        assert "searched to depth 2" in analyze("--game=connect4", limit, *flags).err
    assert "cannot resume" in analyze("--game=gomoku", "--depth=2", *flags).err
    assert analyze("--game=connect4", "--depth=2", *flags).status == 0
    assert "--no-book" in analyze("--game=connect4", "--depth=2", "--no-book", *flags).err


@pytest.mark.parametrize("command", ["analyze", "review"])
def test_a_csv_is_utf8_under_an_ascii_locale(spawn, tmp_path, command):
    (tmp_path / "in").write_text("moves,who\nb2,Zoë\n")
    plain = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    process = spawn(command, tmp_path / "in", "--format=csv", env=plain)
    assert "b2,Zoë," in process.communicate(timeout=60)[0]
