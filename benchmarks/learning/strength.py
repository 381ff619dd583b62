"""How well Plystorm plays from the rules alone, at 0.1 s a move on one thread.

    python -m benchmarks.learning.strength FOLDER ROW [GAME ...] [--games 200]

FOLDER keeps every game, so the same command goes on where it stopped. A row starts again when
what was learned has changed, or with --fresh. A GAME is an example, or the file NAME.py of an
ArrayGame with that name, such as those in games/. The row clock also takes a built-in game.

playouts  Playouts against MCTS with the same time.
learned   What `plystorm learn` kept, against MCTS with ten times the time.
own       The same against the game's own `evaluate`.
zebra     The same at Othello, against Zebra at --depth. --program is its shared library.
fairy     The same at Breakthrough, against the Fairy-Stockfish at --program.
clock     On 10 s and 0.1 s a move, the engine's own choice of time against a fixed share.
uct       The plain UCT against OpenSpiel's MCTS, in the games where both can play.

The MCTS is OpenSpiel's where it has the game's rules, and otherwise the plain UCT of uct.py.
"""

import argparse
import json
import sys
from contextlib import nullcontext
from itertools import islice
from pathlib import Path
from statistics import fmean
from typing import Any

import plystorm
from benchmarks.learning.apart import Apart
from benchmarks.learning.open_spiel_mcts import TWINS, open_spiel_mcts
from benchmarks.learning.programs import FairyStockfish, zebra
from benchmarks.learning.uct import EXAMPLES, plain_uct
from plystorm.engine.match.openings import random_openings
from plystorm.engine.match.players import Player
from plystorm.engine.match.result import MatchResult
from plystorm.engine.match.runner import MAX_PLIES, play_match
from plystorm.engine.match.sides import Side
from plystorm.games.catalog import game_named, registry
from plystorm.games.rules import Rules
from plystorm.host import cores

SIX = ["othello", "checkers", "kalah", "hex", "breakthrough", "ultimate"]
ROWS = {
    "playouts": SIX,
    "learned": SIX,
    "own": SIX[:3],
    "zebra": ["othello"],
    "fairy": ["breakthrough"],
    "clock": ["othello"],
    "uct": list(TWINS),
}
JUDGED_PLIES, JUDGED_OPENINGS = 14, 5000


class FixedShare(Side):
    """Gives each move a twentieth of its clock and the increment, but at most half of the clock."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.identity += " fixed share"

    def limits_for(self, clock_ms: float) -> dict[str, Any]:
        share = min(clock_ms / 20 + self.time_control.increment_ms, clock_ms / 2)
        return {"clock_ms": None, "increment_ms": None, "deadline_ms": share}


def players_of(game: Rules[Any], file: Path, options: argparse.Namespace) -> list[Player]:
    row, time_ms = options.row, options.time_ms
    mcts = open_spiel_mcts if game.name in TWINS else plain_uct
    if row == "uct":
        return [Apart(each, file, game.name, time_ms / 1000) for each in (plain_uct, mcts)]
    if row == "clock":
        fields = f"clock_ms={options.clock_ms} increment_ms={options.increment_ms}"
        sides = Side, FixedShare
        return [each(game, f"{fields} {options.side or ''}", options.client) for each in sides]
    usual = "evaluator=playouts" if row == "playouts" else ""
    ours = Side(game, f"time_ms={time_ms} {usual if options.side is None else options.side}")
    if row == "own":
        return [ours, Side(game, f"time_ms={time_ms} evaluator=own")]
    if row == "zebra":
        return [ours, Apart(zebra, options.program.absolute(), options.depth)]
    if row == "fairy":
        return [ours, FairyStockfish(options.program, game, time_ms)]
    return [ours, Apart(mcts, file, game.name, time_ms / (100 if row == "learned" else 1000))]


def even_openings(game: Rules[Any], options: argparse.Namespace) -> list[list[str]]:
    """The random ones whose score by the game's own `evaluate` is within `--even` of nothing."""
    with plystorm.Engine(threads=1) as engine:
        even = (
            moves
            for moves in islice(random_openings(game, options.seed), JUDGED_OPENINGS)
            if abs(engine.analyze(game=game.name, moves=moves, depth=JUDGED_PLIES).score)
            <= options.even
        )
        return list(islice(even, options.games // 2))


def play_row(file: Path, options: argparse.Namespace) -> MatchResult:
    def show_progress(so_far: MatchResult) -> None:
        if sys.stderr.isatty():
            print(f"{len(so_far.games)} games: {so_far}", end="\x1b[K\r", file=sys.stderr)

    if file.suffix:
        registry.add_file(file)
    game = game_named(file.stem)
    players = players_of(game, file, options)
    result = play_match(
        game,
        players,
        games=options.games,
        seed=options.seed,
        openings=None if options.even is None else even_openings(game, options),
        max_plies=options.max_plies,
        at_once=options.threads,
        folder=options.folder,
        fresh=options.fresh,
        on_progress=show_progress,
    )
    ours, theirs = ([ms for each in result.games for ms in each.times_ms[at]] for at in (0, 1))
    print(f"{options.row}, {game.name}: {result}; {dict(result.endings)}")
    print(f"  {fmean(ours):.0f} ms a move against {fmean(theirs or [0]):.0f}", flush=True)
    if flags := [each.points for each in result.games if each.ending == "flag"]:
        print(f"  flags: {flags.count(0)} of ours fell, and {flags.count(1)} of theirs")
    heading = {"row": options.row, "game": game.name, "players": [p.identity for p in players]}
    with (options.folder / "results.txt").open("a") as results:
        print(json.dumps(heading | result.as_json()), file=results)
    return result


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("row", choices=ROWS)
    parser.add_argument("names", nargs="*", metavar="game", help="default: all of the row's")
    parser.add_argument("--games", type=int, default=200)
    parser.add_argument("--time-ms", type=int, default=100)
    parser.add_argument("--side", help="Plystorm's fields, in place of the row's evaluator")
    parser.add_argument("--threads", type=int, default=cores(), help="games at once")
    parser.add_argument("--max-plies", type=int, default=MAX_PLIES)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--even", type=int, metavar="POINTS", help="leave out lopsided openings")
    parser.add_argument("--fresh", action="store_true")
    parser.add_argument("--program", type=Path)
    parser.add_argument("--depth", type=int, default=6)
    parser.add_argument("--clock-ms", type=int, default=10_000)
    parser.add_argument("--increment-ms", type=int, default=100)
    parser.add_argument("--cluster", action="store_true", help="for the row clock")
    options = parser.parse_args()
    if options.cluster and options.row != "clock":
        parser.error("only the row clock is played on a cluster")
    if options.row in ("zebra", "fairy") and not options.program:
        parser.error(f"the row {options.row} needs --program")
    names = options.names or ROWS[options.row]
    files = [EXAMPLES / f"{each}.py" if each in SIX else Path(each).absolute() for each in names]
    with plystorm.connect() if options.cluster else nullcontext() as options.client:
        shares = [play_row(file, options).share for file in files]
    print(f"{options.row}: {fmean(shares):.1%} over all, and at least {min(shares):.1%}")


if __name__ == "__main__":
    main()
