"""Gomoku's search against itself at a fixed number of nodes, so that no clock is involved."""

from random import Random
from typing import NamedTuple

from plystorm.games.gomoku import Gomoku
from plystorm.games.grid import Position
from plystorm.scoring.gomoku_weights import Weights
from plystorm.scoring.grid_scorer import GomokuScorer
from plystorm.scoring.score import WIN, is_decisive
from plystorm.scoring.table import TranspositionTable

GAME = Gomoku(15)
LONGEST_GAME = 120


class Choice(NamedTuple):
    best: str
    score: int
    played: str


class Game(NamedTuple):
    opening: list[str]
    choices: list[Choice]

    @property
    def result(self) -> int:
        """For the side that moved first after the opening."""
        score = self.choices[-1].score
        return is_decisive(score) * (1 if (score > 0) == len(self.choices) % 2 else -1)


class Player:
    def __init__(self, weights: Weights, nodes: int) -> None:
        table = TranspositionTable(1 + nodes // 8000)
        self.search = GomokuScorer(GAME, True, weights).new_search(table)
        self.nodes = nodes

    def think(self, position: Position) -> tuple[str, int]:
        """Deepens as a timed request does."""
        left, move, score = self.nodes, "", 0
        for depth in range(1, 64):
            self.search.start(position, depth, -WIN, WIN)
            settled = self.search.run(0, nodes=left if move else 10**9)
            if line := self.search.line():
                move, score = line[0], self.search.bounds()[0]
            left -= self.search.nodes + 30
            if not settled or left <= 0 or is_decisive(score):
                break
        return move, score

    def ranked_moves(self, position: Position) -> list[str]:
        self.search.start(position, 1, -WIN, WIN)
        return [move for move, _, _ in self.search.stack(1)[0].moves]


def after(moves: list[str]) -> Position:
    position = GAME.start()
    for move in moves:
        position = GAME.play(position, move)
    return position


def even_opening(judge: Player, random: Random, most: int = 150) -> list[str]:
    """A few stones near each other, anywhere on the board, that score at most `most` either way."""
    while True:
        x, y = random.randrange(1, 14), random.randrange(1, 14)
        near = [
            move
            for index, move in enumerate(GAME.move_names)
            if max(abs(index % 15 - x), abs(index // 15 - y)) <= 3
        ]
        moves = random.sample(near, random.randint(3, 8))
        if abs(judge.think(after(moves))[1]) <= most:
            return moves


def play(
    opening: list[str], players: tuple[Player, Player], random: Random, slips: float = 0.0
) -> Game:
    """The game up to its proof.

    `slips` is the share of moves that are only plausible, as most moves within a search are.
    """
    position, choices = after(opening), []
    for ply in range(LONGEST_GAME):
        player = players[ply % 2]
        best, score = player.think(position)
        slip = random.random() < slips
        played = random.choice(player.ranked_moves(position)[:10]) if slip else best
        choices.append(Choice(best, score, played))
        if is_decisive(score):
            break
        position = GAME.play(position, played)
    return Game(opening, choices)
