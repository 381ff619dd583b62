"""The matches that end a run, and decide which evaluator plays from then on."""

from dataclasses import replace
from typing import Any

from plystorm.engine.match.result import MatchResult, share_interval
from plystorm.games.rules import Rules
from plystorm.scoring.learned.home import OWN, PLAYOUTS, Evaluator, keep, kept_for, strongest

FEWEST_GAMES = 10


def opponents(game: Rules[Any]) -> list[Evaluator]:
    earlier = [Evaluator("learned", kept.network)] if (kept := kept_for(game)) else []
    return [*([OWN] if game.has_heuristic else []), PLAYOUTS, *earlier]


def keep_winner(game: Rules[Any], network: str, results: dict[Evaluator, MatchResult]) -> Evaluator:
    """What plays now gives way only to an evaluator that has clearly shown itself better."""
    new, winner = Evaluator("learned", network), strongest(game)
    if _is_clear_win(results[winner]):
        hardest = min(results, key=lambda each: results[each].share)
        winner = hardest if _is_clear_loss(results[hardest]) else new
    earlier = next((each for each in results if each.network), None)
    if earlier and winner != new and not _is_clear_win(results[earlier]):
        network = earlier.network
    keep(game, winner.name, network)
    return strongest(game)


def _is_clear_win(result: MatchResult) -> bool:
    """By about one standard error, which is half of the way to the interval's end."""
    low, _ = share_interval([each.points for each in result.games])
    return len(result.games) >= FEWEST_GAMES and result.share + low > 1


def _is_clear_loss(result: MatchResult) -> bool:
    return _is_clear_win(
        MatchResult([replace(each, points=1 - each.points) for each in result.games])
    )
