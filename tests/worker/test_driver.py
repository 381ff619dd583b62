from plystorm.protocol.parse import parse_request
from plystorm.scoring.table import TranspositionTable
from plystorm.settings import Limits
from plystorm.tree.plan import plan_of
from plystorm.worker.driver import Driver
from plystorm.worker.goals import Fallback
from plystorm.worker.leaf_search import SearchPool
from tests.tree.trees import new_tree, reply_of


def test_a_fallback_search_that_reaches_the_end_of_the_game_proves_a_draw():
    tree = new_tree(parse_request({"board": "..O.XX..."}, Limits()))
    Driver(Fallback(tree), plan_of(tree.request), SearchPool(TranspositionTable(1))).run()
    reply = reply_of(tree, "solved")
    assert (reply["move"], reply["outcome"], reply["depth"]) == ("a2", "draw", 6)
