"""The algorithm of OpenSpiel's MCTS over an ArrayGame's compiled rules, where the rules differ.

    python -m benchmarks.learning.uct        # the playouts a second of both

As there, a leaf gets its children, in random order, at its second visit. Each is tried once before
UCT chooses among them. A visit has one random playout, which counts 1, 0 or -1. Proved results are
passed up, and the move is chosen by its proof, then by its visits, then by its rewards.
"""

import math
import time
from pathlib import Path

import numba
import numpy as np
import pyspiel

from benchmarks.learning import open_spiel_mcts
from benchmarks.learning.apart import Think
from benchmarks.learning.open_spiel_mcts import EXPLORATION, TWINS
from plystorm.games.array_game import MOST_MOVES
from plystorm.games.catalog import game_named, registry
from plystorm.scoring.array.compiler import PLAY, compile_rules

EXAMPLES = Path(__file__).parents[2] / "examples"
MOST_NODES = 8_000_000
LONGEST_PLAYOUT = 1000
"""One that gets so far is a draw."""

# A node's columns. Its reward and its proof are seen by the side that made its move.
MOVE, MOVER, FIRST_CHILD, CHILDREN, VISITS, REWARD, PROOF = range(7)
UNPROVED = 2
AGAIN, MOVES, RESULT = range(3)  # what the compiled rules find


@numba.njit
def _advance(rules, state, move, steps, out, found):
    if rules(state.ctypes, len(state), move, steps, out.ctypes, found.ctypes):
        raise ValueError("the rules have failed")
    return 1 if found[AGAIN] else -1


@numba.njit
def _most_urgent(tree, node):
    first, best, most = tree[node, FIRST_CHILD], 0, -math.inf
    log_visits = math.log(tree[node, VISITS])
    for child in range(first, first + tree[node, CHILDREN]):
        visits = tree[child, VISITS]
        if tree[child, PROOF] != UNPROVED:
            worth = float(tree[child, PROOF])
        elif visits:
            worth = tree[child, REWARD] / visits + EXPLORATION * math.sqrt(log_visits / visits)
        else:
            return child
        if worth > most:
            best, most = child, worth
    return best


@numba.njit
def _prove(tree, node):
    first, best, is_open = tree[node, FIRST_CHILD], -1, False
    for child in range(first, first + tree[node, CHILDREN]):
        is_open |= tree[child, PROOF] == UNPROVED
        best = best if tree[child, PROOF] == UNPROVED else max(best, tree[child, PROOF])
    if best == 1 or not is_open:
        tree[node, PROOF] = best * tree[first, MOVER] * tree[node, MOVER]


@numba.njit
def _grow(rules, root, tree, size, playouts, seed):
    """Returns the tree's new size. The root's side is 1, and the other -1."""
    out, found = np.empty(MOST_MOVES, np.int64), np.zeros(8, np.int64)
    path, state = np.zeros(LONGEST_PLAYOUT + 1, np.int64), root.copy()
    if size == 1:
        np.random.seed(seed)
    for _ in range(playouts):
        state[:], node, depth, side = root, 0, 0, 1
        _advance(rules, state, 0, 0, out, found)
        while found[MOVES] and tree[node, VISITS] and depth < LONGEST_PLAYOUT:
            if not tree[node, CHILDREN]:
                if size + found[MOVES] > len(tree):
                    break
                np.random.shuffle(out[: found[MOVES]])
                tree[node, FIRST_CHILD], tree[node, CHILDREN] = size, found[MOVES]
                for move in out[: found[MOVES]]:
                    tree[size] = 0
                    tree[size, MOVE], tree[size, MOVER], tree[size, PROOF] = move, side, UNPROVED
                    size += 1
            node, depth = _most_urgent(tree, node), depth + 1
            path[depth] = node
            side *= _advance(rules, state, tree[node, MOVE], PLAY, out, found)
        is_proof = not found[MOVES]
        for _ in range(LONGEST_PLAYOUT):
            if not found[MOVES]:
                break
            move = out[int(np.random.random() * found[MOVES])]
            side *= _advance(rules, state, move, PLAY, out, found)
        result = 0 if found[MOVES] else side * np.sign(found[RESULT])
        if is_proof:
            tree[node, PROOF] = result * tree[node, MOVER]
        for node in path[depth::-1]:
            tree[node, VISITS] += 1
            tree[node, REWARD] += result * tree[node, MOVER]
            if is_proof and tree[node, CHILDREN]:
                _prove(tree, node)
                is_proof = tree[node, PROOF] != UNPROVED
    return size


class Uct:
    def __init__(self, file: str | Path, name: str) -> None:
        registry.add_file(file)
        self.game = game_named(name)
        self._rules = compile_rules(type(self.game.game.rules)).function.ctypes
        self.tree = np.ones((MOST_NODES, PROOF + 1), np.int64)
        self.search(self.game.start(), 0.0, 0)  # compiles it

    def search(self, position, seconds: float, seed: int) -> str:
        ends, state, tree = time.monotonic() + seconds, np.array(position.state), self.tree
        tree[0] = 0, 1, 0, 0, 0, 0, UNPROVED
        size = _grow(self._rules, state, tree, 1, 2, seed)
        while time.monotonic() < ends and tree[0, PROOF] == UNPROVED and tree[0, CHILDREN] > 1:
            size = _grow(self._rules, state, tree, size, 100, seed)
        best = max(
            tree[1 : 1 + tree[0, CHILDREN]],
            key=lambda each: (each[PROOF] * (each[PROOF] != UNPROVED), each[VISITS], each[REWARD]),
        )
        return self.game.move_name(int(best[MOVE]))


def plain_uct(file: str, name: str, seconds: float) -> Think:
    uct = Uct(file, name)

    def think(moves: tuple[str, ...], seed: int) -> str:
        position = uct.game.start()
        for move in moves:
            position = uct.game.play(position, move)
        return uct.search(position, seconds, seed)

    return think


def main() -> None:
    names = {"checkers": "checkers", "kalah": "mancala"} | {k: v.name for k, v in TWINS.items()}
    for ours, theirs in names.items():
        uct = Uct(EXAMPLES / f"{ours}.py", ours)
        uct.search(uct.game.start(), 1.0, 1)
        root = open_spiel_mcts.search(pyspiel.load_game(theirs).new_initial_state(), 1.0, 1)
        print(
            f"{ours}: {uct.tree[0, VISITS]:,} playouts a second, OpenSpiel {root.explore_count:,}"
        )


if __name__ == "__main__":
    main()
