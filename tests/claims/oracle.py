"""Plain minimax over a game's rules. It shares nothing with the searches or with `Value`."""

from functools import cache

from tests.scoring.reference import heuristic

WIN, LIMIT, END = 1_000_000, 900_000, None


def later(score, plies=1):
    """The same result, counted from so many plies before."""
    return score - plies if score > LIMIT else score + plies if score < -LIMIT else score


class Oracle:
    def __init__(self, game, start):
        self.game = game
        self.children = cache(self._children)
        self.value = cache(self._value)
        self._true = self._fixed_point(start) if not game.is_bounded else None

    def move_values(self, position, depth):
        below = depth and depth - 1
        return {
            move: self._worth(position, child, self.value(child, below))
            for move, child in self.children(position).items()
        }

    def _children(self, position):
        game = self.game
        is_over = game.result(position) is not None
        return {} if is_over else {move: game.play(position, move) for move in game.moves(position)}

    def _value(self, position, depth):
        """For its side to move, looking so many plies ahead, or to the END."""
        if not self.children(position):
            return self._result(position)
        if depth is END and self._true is not None:
            return self._true[position]
        if depth == 0:
            game = self.game
            return game.evaluate(position) if game.is_plugin else heuristic(game, position)
        return max(self.move_values(position, depth).values())

    def _result(self, position):
        return self.game.result(position) * (1 if self.game.margins else WIN)

    @staticmethod
    def _worth(position, child, value):
        return later(value if child.to_move == position.to_move else -value)

    def _fixed_point(self, start):
        """Minimax ever deeper, with 0 at the horizon, until nothing changes. Cycles are draws."""
        values, waiting = {start: 0}, [start]
        for position in waiting:
            new = [each for each in self.children(position).values() if each not in values]
            values |= dict.fromkeys(new, 0)
            waiting += dict.fromkeys(new)
        while True:
            deeper = {
                each: max(self._worth(each, child, values[child]) for child in children.values())
                if (children := self.children(each))
                else self._result(each)
                for each in values
            }
            if deeper == values:
                return values
            values = deeper
