from plystorm.protocol.parse import parse_request
from plystorm.scoring.table import Table
from plystorm.settings import Limits, Settings
from plystorm.tree.admission import expand_root
from plystorm.tree.leaf_search import Searches
from plystorm.tree.master import Master
from plystorm.tree.memory_store import MemoryStore
from plystorm.tree.messages import Report
from plystorm.tree.order import Order
from plystorm.tree.store import REVIEW_SECONDS

NOW = 1000.0


def test_a_reply_is_repeated_at_its_review_but_not_for_news_that_crossed_it():
    store = MemoryStore()
    master = Master(store, Settings(), Searches(Table(1)))
    request = parse_request({"game": "connect4:8x7", "deadline_ms": 0}, Limits())
    order = Order("r", request, NOW, due=NOW)
    store.admit([expand_root(order, "d", b"here", NOW)[0]], NOW)

    [answer] = master.handle([], ["r"], NOW)
    assert master.handle([Report(order, stopped="deadline")], ["r"], NOW + 0.01) == []
    assert master.handle([], ["r"], NOW + REVIEW_SECONDS) == [answer]
