"""Holds every claim of a reply, a record, a tree or a review against the oracle."""

from collections import Counter

from tests.claims.oracle import END, LIMIT, WIN, later

DEEPEST = 100
"""A game with cycles is searched deeper than the oracle can recurse."""

seen = Counter()
"""What has been checked, so that a run can show that it reached each kind of claim."""


def outcome_of(value):
    return "win" if value > 0 else "loss" if value else "draw"


def holds(score, bound, value):
    return {"exact": value == score, "lower": value >= score, "upper": value <= score}[bound]


def check_claim(what, score, bound, proved, true, estimate=None):
    """`estimate` gives minimax's value at the depth, where an estimate is meant to be that."""
    seen[f"{what}: {'proved' if proved else 'estimated'} {bound}"] += 1
    if proved:
        assert holds(score, bound, true), (what, score, bound, true)
    else:
        assert abs(score) <= LIMIT, (what, score)
        assert not estimate or holds(score, bound, estimate()), (what, score, bound, estimate())


def check_headline(what, score, outcome, exact, true):
    seen[f"{what}: {'exact' if exact else 'outcome' if outcome else 'open'}"] += 1
    if outcome is None:
        assert not exact
        assert abs(score or 0) <= LIMIT
        return
    assert outcome == outcome_of(true)
    if score is not None:
        assert outcome_of(score) == outcome
        assert score == true if exact else abs(score) <= abs(true)


class Judge:
    def __init__(self, oracle, position, fields):
        self.oracle, self.position, self.fields = oracle, position, fields
        self.game = oracle.game
        self.true = oracle.move_values(position, END)
        self.value = oracle.value(position, END)
        # Gomoku's heuristic is a trained network, of which there is no second copy.
        self.has_heuristic = "gomoku" not in self.game.name
        # A search for play gives estimates that are not minimax's.
        limits = {"depth", "solve", "weak", "at_least", "full_tree", "keep_plies"} & fields.keys()
        if fields.get("evaluator") == "playouts" or (self.game.is_plugin and not limits):
            self.has_heuristic = False

    def reply(self, reply):
        assert reply["status"] in ("done", "progress"), reply
        seen[f"stopped: {reply['stopped']}"] += 1
        scores, move = reply["scores"], reply["move"]
        assert sorted(each["move"] for each in scores) == sorted(self.true)
        for each in scores:
            self._move_score(each, max(reply["depth"], 1))
        is_best = not scores or move == scores[0]["move"]
        assert is_best or (self.fields.get("level", 10) < 10 and reply["stopped"])
        true = self.value if is_best else self.true[move]
        score, outcome, exact = reply["score"], reply["outcome"], reply["exact"]
        check_headline(reply["status"], score, outcome, exact, true)
        assert (score is None) <= (outcome is None)
        if move is None:
            assert exact
            return
        assert reply["plies"] == (WIN - abs(score) if abs(score or 0) > LIMIT else None)
        if exact or outcome == "win":
            assert self.true[move] >= score
        self._line(reply["line"], move, exact)
        if (target := self.fields.get("at_least")) is not None:
            assert reply["reached"] in (None, self.value >= target)
            assert not reply["reached"] or self.true[scores[0]["move"]] >= target
        if reply["stopped"] == "solved":
            self._solved(reply, is_best)
        if reply["stopped"] == "depth" and "depth" in self.fields and self.has_heuristic:
            self._at_depth(reply, is_best)

    def records(self, records, reply=None):
        """While a request runs, its root's record is of whichever iteration is under way."""
        for name, record in records.items():
            kind, _, rest = name.partition(":")
            if kind == "position":
                position = self._restore(record)
                ply, depth = int(rest.partition(":")[0]), self.fields.get("depth")
            else:
                depth, _, path = rest.partition(":")
                moves = [each for each in path.split(",") if each]
                position, ply = self._after(moves), len(moves)
                depth = int(depth) if depth else reply and max(reply["depth"], 1)
            assert record["board"] == self.game.format(position)
            # Under a clock, an iteration leaves out the moves that the solver has seen lose.
            depth = depth if "depth" in self.fields and depth != 999 else None
            own = record.get("score"), record.get("bound"), record.get("kind")
            self._stored(*own, position, ply, depth if name != "root" or not reply else None)
            for move, child in self.oracle.children(position).items():
                score, bound = record.get(f"child:{move}"), record.get(f"bound:{move}", "exact")
                self._stored(
                    score, bound, record.get(f"kind:{move}", own[2]), child, ply + 1, depth
                )

    def tree(self, root, reply=None):
        depth = root.depth if self.has_heuristic and (root.depth or 0) < DEEPEST else None
        # Under a clock, a proof may have overruled that depth's estimates.
        if depth and root.score != self.oracle.value(self.position, depth):
            depth = None
        if reply and reply["score"] is not None and "level" not in self.fields:
            assert root.score == reply["score"], (root.score, root.bound, reply)
        self._node(root, self.position, 0, depth)

    def review(self, rows):
        position = self.position
        for row in rows:
            true = self.oracle.move_values(position, END)
            played, best = true[row.played], true[row.best]
            check_headline("review", row.played_score, row.played_outcome, row.played_exact, played)
            check_headline("review", row.best_score, row.best_outcome, row.best_exact, best)
            most = max(true.values())
            check_headline("review", row.best_score, row.best_outcome, row.best_exact, most)
            if row.worsened:
                assert outcome_of(played) != outcome_of(best)
                assert played < best
            assert (row.mark == "??") == row.worsened
            position = self.game.play(position, row.played)

    def _move_score(self, each, depth):
        move, score, outcome = each["move"], each["score"], each["outcome"]
        if score is None:
            assert (each["bound"], outcome, each["plies"], each["proved"]) == (*[None] * 3, False)
            return
        estimate = (
            self.has_heuristic
            and depth < DEEPEST
            and (lambda: self.oracle.move_values(self.position, depth)[move])
        )
        check_claim("scores", score, each["bound"], each["proved"], self.true[move], estimate)
        if outcome:
            assert each["proved"]
            check_headline("scores", score, outcome, each["bound"] == "exact", self.true[move])
            assert each["plies"] == (WIN - abs(score) if abs(score) > LIMIT else None)
        if "line" in each:
            self._line(each["line"], move, each["proved"] and each["bound"] == "exact")

    def _line(self, line, move, is_exact):
        assert line[0] == move
        for ply in range(1, len(line) + 1):
            position = self._after(line[:ply])
            assert not is_exact or self._for_root(position, ply, END) == self.true[move], line

    def _solved(self, reply, is_best):
        """It has all that was asked."""
        fields, scores = self.fields, reply["scores"]
        valued = len(scores) if fields.get("all_scores") else fields.get("lines", 1)
        if "at_least" in fields:
            assert reply["reached"] is not None
        elif fields.get("weak") or "gomoku" in self.game.name:
            ranked = sorted(self.true.values(), reverse=True)[:valued]
            assert [each["outcome"] for each in scores[:valued]] == list(map(outcome_of, ranked))
            assert reply["outcome"] or not is_best
        else:
            ranked = sorted(self.true.values(), reverse=True)[:valued]
            assert [(each["score"], each["bound"]) for each in scores[:valued]] == [
                (value, "exact") for value in ranked
            ]
            assert reply["exact"]

    def _at_depth(self, reply, is_best):
        values = self.oracle.move_values(self.position, self.fields["depth"])
        assert reply["score"] == values[reply["move"]]
        assert not is_best or reply["score"] == max(values.values())

    def _stored(self, score, bound, kind, position, ply, depth):
        if score:
            self._claim("record", int(score), bound, kind == "proved", position, ply, depth)

    def _node(self, node, position, ply, depth):
        assert node.board == self.game.format(position)
        assert node.role == ("max" if position.to_move == self.position.to_move else "min")
        if node.score is not None:
            self._claim("tree", node.score, node.bound, node.proved, position, ply, depth)
        assert node.outcome in (None, outcome_of(self._for_root(position, ply, END)))
        for child in node.children:
            self._node(child, self.game.play(position, child.move), ply + 1, depth)

    def _claim(self, what, score, bound, proved, position, ply, depth):
        is_minimax = self.has_heuristic and depth and depth >= ply
        estimate = is_minimax and (lambda: self._for_root(position, ply, depth - ply))
        check_claim(what, score, bound, proved, self._for_root(position, ply, END), estimate)

    def _for_root(self, position, ply, depth):
        value = self.oracle.value(position, depth)
        return later(value if position.to_move == self.position.to_move else -value, ply)

    def _after(self, moves):
        position = self.position
        for move in moves:
            position = self.oracle.children(position)[move]
        return position

    def _restore(self, record):
        sides = "XO" if self.position.to_move == "X" else "OX"
        return self.game.restore(record["board"], sides[record["role"] == "min"])
