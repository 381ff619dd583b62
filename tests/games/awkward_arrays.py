"""ArrayGames with mistakes in them, which show only some way into a search."""

import plystorm

SQUARES = [0, 1, 4, 9]


class Stairs(plystorm.ArrayGame):
    """Climb one step or two, to the thirtieth. The second integer chooses a mistake on step 9."""

    name = "stairs"

    def __init__(self, mistake="0"):
        self.mistake = int(mistake)

    def start(self):
        return [0, self.mistake]

    def parse(self, text):
        return [int(text), self.mistake]

    def format(self, state):
        return str(state[0])

    @staticmethod
    def moves(state, out):
        step, mistake = state[0], state[1] * (state[0] == 9)
        if mistake == 1:
            return SQUARES[step]  # reads too far
        if mistake == 2:
            raise ValueError("no such step")
        for at in range(2000 if mistake == 3 else 2):
            out[at] = at + 1
        while mistake == 4:
            out[0] += 1
        return -1 if mistake == 5 else min(2, 30 - step)

    @staticmethod
    def play(state, move):
        if state[0] == 9 and state[1] == 6:
            state[move + 1] = 0  # writes too far
        state[0] += move
        return False

    @staticmethod
    def result(state):
        return 2 if state[1] == 7 else -1

    @staticmethod
    def evaluate(state):
        if state[1] == 8:
            return 1 // (9 - state[0])
        return 10**6 if state[0] == 9 and state[1] == 9 else 0
