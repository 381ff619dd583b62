"""What every spout and bolt shares: its settings, its store and the form of its tuples."""

import gc
import json
import logging
import threading
import time
import zlib
from base64 import b64decode, b64encode
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from pystorm.component import Tuple
from redis import RedisError
from streamparse import Bolt, Stream
from zstandard import ZstdCompressor, ZstdDecompressor

from plystorm.coordinator.batches import close_failures
from plystorm.coordinator.cheap import Item, answer
from plystorm.coordinator.poison_guard import PoisonGuard
from plystorm.errors import SetupError, Unavailable
from plystorm.games.catalog import registry
from plystorm.scoring.table import TranspositionTable
from plystorm.scoring.tablebase_home import use_settings
from plystorm.settings import Settings
from plystorm.store.messages import FORMAT, OutgoingReply, pack, unpack
from plystorm.store.redis_store import RedisStore
from plystorm.storm.deployment import DEPLOYMENT, SETTINGS, SETTINGS_FILE, VERSION
from plystorm.storm.pipe import Pipe
from plystorm.timings import CALL_SECONDS
from plystorm.worker.leaf_search import SearchPool

log = logging.getLogger(__name__)

T = TypeVar("T")

SMALL_TABLE_MB = 4
COMPRESS_ABOVE = 2000
"""Bytes. Storm takes far longer to pass a byte on than Zstandard takes to remove it."""
OBJECTS_PER_COLLECTION = 100_000
"""A batch is many short-lived objects without cycles, which the collector would scan in vain."""
_ZSTD_OUT, _ZSTD_IN = ZstdCompressor(level=1), ZstdDecompressor()


def streams(*names: str) -> list[Any]:
    """A tuple is a batch, and the number of the task that it is for where that matters."""
    return [Stream(fields=["task", "batch"], name=name) for name in names]


def batch_of(tup: Tuple) -> Sequence[Any]:
    text = tup.values[1]
    packed = _ZSTD_IN.decompress(b64decode(text[1:])) if text[0] == "~" else b64decode(text)
    batch: Sequence[Any] = unpack(packed)
    return batch


def _text_of(batch: Sequence[Any]) -> str:
    """The pipe carries only JSON, and Java is quickest with one plain string."""
    packed = pack(batch)
    if len(packed) > COMPRESS_ABOVE:
        return "~" + b64encode(_ZSTD_OUT.compress(packed)).decode()
    return b64encode(packed).decode()


class Component:
    """Goes before streamparse's Spout or Bolt among a class's bases."""

    emit: Callable[..., Any]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        # pystorm's own serializer closes the standard streams if it is collected.
        self._replaced_serializer: Any = getattr(self, "serializer", None)
        self.serializer = Pipe()

    def initialize(self, storm_conf: Mapping[str, Any], context: Mapping[str, Any]) -> None:
        if DEPLOYMENT not in storm_conf:
            log.error("this host has Plystorm %s, and the topology is another version's", VERSION)
            raise SystemExit(1)
        values = storm_conf.get(SETTINGS) or json.loads(Path(SETTINGS_FILE).read_bytes())
        self.settings = Settings.from_dict(values)
        self.deployment: str = storm_conf[DEPLOYMENT]
        self.store = RedisStore(self.settings, self.deployment)
        # Storm runs a component in a folder of the topology's, which outlives a worker.
        self.guard = PoisonGuard(Path(f"task-{context['taskid']}.trace{FORMAT}"))
        self._tasks: Mapping[str, str] = context["task->component"]
        siblings = self.tasks_of(context["componentid"])
        self.index, self.siblings = siblings.index(context["taskid"]), len(siblings)
        logging.getLogger("plystorm").setLevel(logging.INFO)
        # It logs every failed attempt to reconnect.
        logging.getLogger("kafka").setLevel(logging.CRITICAL)
        use_settings(self.settings)
        for path in self.settings.game_files:
            try:
                registry.add_configured(path)
            except SetupError as error:  # the other games are still served
                log.error("%s", error)
        self.prepare()
        gc.freeze()
        gc.set_threshold(OBJECTS_PER_COLLECTION)

    def prepare(self) -> None:
        """Must not wait for Kafka or Redis: an exception here ends the whole worker."""

    def tasks_of(self, component: str) -> list[int]:
        return sorted(int(task) for task, name in self._tasks.items() if name == component)

    def send(self, stream: str, batch: Sequence[Any], task: int = 0, **options: Any) -> None:
        self.emit([task, _text_of(batch)], stream=stream, **options)

    def send_by_key(self, stream: str, items: Iterable[tuple[str, T]], **options: Any) -> None:
        """All of one request's items go to the same task, and so arrive in order."""
        batches: dict[int, list[T]] = {}
        tasks = self.settings.bolts
        for key, item in items:
            batches.setdefault(zlib.crc32(key.encode()) % tasks, []).append(item)
        for task, batch in batches.items():
            self.send(stream, batch, task, **options)


class BatchBolt(Component, Bolt):  # type: ignore[misc]
    """Takes at once whatever has arrived, up to the batch size, and never waits for more."""

    auto_ack = False

    def process_batch(self, batches: Mapping[str, Sequence[Any]], tuples: list[Tuple]) -> None:
        """`batches` holds each stream's items. Whatever is emitted is anchored to `tuples`."""
        raise NotImplementedError

    @cached_property
    def pool(self) -> SearchPool:
        """For searches that are too short to need a slot."""
        return SearchPool(TranspositionTable(SMALL_TABLE_MB))

    def answer_cheaply(self, values: Sequence[Item]) -> list[OutgoingReply]:
        replies, nodes = answer(values, self.store, self.guard, time.time())
        self.store.counts["nodes"] += nodes
        return replies

    def send_replies(self, replies: Iterable[OutgoingReply]) -> None:
        self.send_by_key("replies", [(each.key, each) for each in replies])

    def run_at_length(self, work: Callable[[], None]) -> None:
        """Meanwhile it gives signs of life, since Storm ends a worker whose bolt is silent."""
        thread = threading.Thread(target=work, daemon=True)
        thread.start()
        while thread.is_alive():
            thread.join(CALL_SECONDS)
            self.send_message({"command": "sync"})

    def settle(self, tuples: list[Tuple]) -> None:
        for tup in tuples:
            self.ack(tup)

    def process(self, tup: Tuple) -> None:
        tuples, batches = [tup], {tup.stream: list(batch_of(tup))}
        size = len(batches[tup.stream])
        while size < self.settings.batch and self.serializer.has_message():
            tup = self.read_tuple()
            if self.is_heartbeat(tup):
                self.send_message({"command": "sync"})
                continue
            batch = batch_of(tup)
            tuples.append(tup)
            batches.setdefault(tup.stream, []).extend(batch)
            size += len(batch)
        self._current_tups = tuples
        try:
            self.process_batch(batches, tuples)
            close_failures(self.store, self.guard, time.time())
        except (RedisError, Unavailable) as error:
            log.warning("%d tuples will be replayed: %s", len(tuples), error)
            for each in tuples:
                self.fail(each)
        else:
            self.settle(tuples)
