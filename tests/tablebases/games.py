"""Games whose states are awkward to pack, or whose declarations are wrong."""

import plystorm
from tests.games.jumbles import ArrayJumble, door, goes_again, move_count


class Spread(ArrayJumble):
    """A jumble whose state takes several words, and has every kind of integer."""

    name = "spread"

    def start(self):
        return self.parse("0 0")

    def parse(self, text):
        seed, room = map(int, text.split())
        return [seed, room, -room, room * 0x2545F4914F6CDD1D, 1 << room % 64, -room << 57]

    @staticmethod
    def play(state, move):
        again = goes_again(state[0], state[1], move)
        state[1] = room = door(state[0], state[1], move)
        state[2], state[3] = -room, room * 0x2545F4914F6CDD1D
        state[4], state[5] = 1 << room % 64, -room << 57
        return again

    @staticmethod
    def moves(state, out):
        for move in range(4):
            out[move] = move
        return move_count(state[0], state[1])


class Ladder(plystorm.Game):
    """Random play never gets far up it, and its board grows longer on the way."""

    name = "ladder"

    def __init__(self, rungs="40"):
        self.rungs = int(rungs)

    def start(self):
        return 0

    def moves(self, state):
        return ["fall", "climb"] if state % 2 else ["climb", "slip"]

    def play(self, state, move):
        return {"climb": state + 1, "fall": -1, "slip": 0}[move]

    def result(self, state):
        return 1 if state < 0 else -1 if state == self.rungs else None

    def parse(self, text):
        return int(text.lstrip("="))

    def format(self, state):
        return "=" * (state // 10 % 9 + 1) + str(state)


class Lossy(Ladder):
    name = "lossy"

    def format(self, state):
        return str(min(state, 30))


class Lopsided(Ladder):
    name = "lopsided"
    symmetries = 2

    def symmetric(self, state, number):
        return -1 - state if state in (0, -1) else state


class Askew(Ladder):
    name = "askew"
    symmetries = 2

    def symmetric(self, state, number):
        return {37: 38, 38: 37}.get(state, state)


class Wheel(plystorm.Game):
    """It has five images of each position, and declares two."""

    name = "wheel"
    symmetries = 2

    def start(self):
        return 0

    def moves(self, state):
        return ["on"]

    def play(self, state, move):
        return (state + 1) % 5

    def result(self, state):
        return None

    def parse(self, text):
        return int(text)

    def format(self, state):
        return str(state)

    def symmetric(self, state, number):
        return (state + number) % 5
