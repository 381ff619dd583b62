"""Seeded random games with extra turns, under both contracts. A state is a seed and a room.

A move leads up to eight rooms on, so lines cross. From seed 1000 on, some lead back.
"""

import plystorm

ROOMS = 60


def roll(seed, room, what, sides):
    number = (seed * 7919 + room) * 31 + what
    for _ in range(3):
        number = (number * number + 12_345 + what) % 2_147_483_629
    return number % sides


def move_count(seed, room):
    return 0 if room >= ROOMS or (room > 20 and not roll(seed, room, 0, 9)) else 4


def door(seed, room, move):
    if seed >= 1000 and not roll(seed, room, 30 + move, 3):
        return roll(seed, room, 40 + move, room + 1)
    return room + 1 + roll(seed, room, 10 + move, 8)


def goes_again(seed, room, move):
    return roll(seed, room, 20 + move, 3) == 0


class ArrayJumble(plystorm.ArrayGame):
    name = "array-jumble"

    def start(self):
        return [0, 0]

    def parse(self, text):
        return [int(each) for each in text.split()]

    def format(self, state):
        return f"{state[0]} {state[1]}"

    @staticmethod
    def moves(state, out):
        for move in range(4):
            out[move] = move
        return move_count(state[0], state[1])

    @staticmethod
    def play(state, move):
        again = goes_again(state[0], state[1], move)
        state[1] = door(state[0], state[1], move)
        return again

    @staticmethod
    def result(state):
        return roll(state[0], state[1], 1, 3) - 1

    @staticmethod
    def evaluate(state):
        return roll(state[0], state[1], 2, 41) - 20


class ArrayMarginJumble(ArrayJumble):
    name = "array-margin-jumble"
    margins = True

    @staticmethod
    def result(state):
        return roll(state[0], state[1], 1, 61) - 30


class Jumble(plystorm.Game):
    name = "jumble"
    twin = ArrayJumble

    def start(self):
        return 0, 0, "X"

    def parse(self, text):
        seed, room, side = (*text.split(), "X")[:3]
        return int(seed), int(room), side

    def format(self, state):
        return "{} {} {}".format(*state)

    def to_move(self, state):
        return state[2]

    def moves(self, state):
        return list("0123")

    def play(self, state, move):
        seed, room, side = state
        side = side if goes_again(seed, room, int(move)) else "XO"[side == "X"]
        return seed, door(seed, room, int(move)), side

    def result(self, state):
        return None if move_count(*state[:2]) else self.twin.result(state)

    def evaluate(self, state):
        return self.twin.evaluate(state)


class MarginJumble(Jumble):
    name = "margin-jumble"
    margins = True
    twin = ArrayMarginJumble
