"""The transposition table's entries, read and written without locks.

The table is an array of buckets of four words. A word begins with its worth (5 bits, the
logarithm of the nodes that it saves) and a bit that tells the two formats apart:

    compact   one word, for solving 7x6: 42 bits of key, and the bounds
    full      a bucket, for all else: the data, then the key and the kind, each XOR the data

A compact entry's bucket implies the rest of its key, so both formats check the key in full. A word
is written whole, and a full entry that two writers mixed fails its check and reads as a miss.
Changing either format means a new `plystorm.scoring.table.STAMP`.
"""

import cython
from cython.cimports.layout import (
    CHECK_BITS,
    CHECK_SHIFT,
    GRADE_BITS,
    KEY_BITS,
    NEAR_BUCKETS,
    PAYLOAD_BITS,
    WORTH_SHIFT,
    Entry,
    Key,
    Memory,
    Region,
)
from cython.cimports.machine import (
    STANDARD_BOARD,
    Word,
    bit_length,
    load_word,
    store_word,
    thread_number,
)

from plystorm.scoring.kernel.native import native


@native
def divide(memory: cython.pointer[Memory]) -> None:
    """Give this thread its near region, and all threads the rest of the table.

    Most look-ups are for shallow subtrees, which recur soon or never, and cost less to search again
    than a trip to main memory. So they have a region that fits in a core's own cache. Threads that
    come to share one are only slower.
    """
    table: Region = memory.table
    size: Word = min(table.buckets // 16 * 2, cython.cast(Word, NEAR_BUCKETS))
    regions: Word = (table.buckets + 2) // 16 // size or 1
    memory.near = Region(table.words + 4 * size * (thread_number() % regions), size)
    memory.shared = Region(table.words + 4 * size * regions, table.buckets - size * regions)


@native
def low_bits(word: Word, how_many: cython.int) -> Word:
    return word & ((cython.cast(Word, 1) << how_many) - 1)


@native
def is_compact(memory: cython.pointer[Memory]) -> cython.bint:
    return STANDARD_BOARD and memory.compact


@native
def scramble(memory: cython.pointer[Memory], key: Key) -> Word:
    """A hash whose top bits choose the bucket. For a compact key it is one to one."""
    golden: Word = 0x9E3779B97F4A7C15
    if is_compact(memory):
        return key.first * (golden >> (64 - KEY_BITS) | 1) << (64 - KEY_BITS)
    mixed: Word = (key.first + memory.kind) * golden
    return ((mixed >> 32 | mixed << 32) ^ key.second) * golden


@native
def bucket_of(memory: cython.pointer[Memory], key: Key, depth: cython.int) -> cython.pointer[Word]:
    """A full entry may lie in either bucket of a cache line, and this is the first."""
    region = (
        cython.address(memory.near) if depth <= memory.shallow else cython.address(memory.shared)
    )
    index: Word = (scramble(memory, key) >> 32) * region.buckets >> 32
    return region.words + 4 * (index if is_compact(memory) else index >> 1 << 1)


@native
def recall(memory: cython.pointer[Memory], key: Key, depth: cython.int) -> Entry:
    """The bounds for this very depth, and a hint from any. A miss has bounds that say nothing."""
    bucket: cython.pointer[Word] = bucket_of(memory, key, depth)
    if is_compact(memory):
        return recall_compact(bucket, key, depth)
    return recall_full(memory, bucket, key, depth)


@native
def remember(
    memory: cython.pointer[Memory], key: Key, entry: Entry, nodes: Word, clock: Word
) -> None:
    """Keep an entry that took so many nodes. `clock` is any count that changes often."""
    bucket: cython.pointer[Word] = bucket_of(memory, key, entry.depth)
    # One write in 16 ages the bucket, or costly entries of old requests would stay for good.
    if clock % 16 == 0:
        age(bucket, 4 if is_compact(memory) else 8)
    worth: Word = min(bit_length(nodes), 31)
    if is_compact(memory):
        remember_compact(bucket, key, entry, worth)
    else:
        remember_full(memory, bucket, key, entry, worth)


@native
def age(words: cython.pointer[Word], how_many: cython.int) -> None:
    at: cython.int
    for at in range(how_many):
        word: Word = load_word(words + at)
        store_word(words + at, word - (cython.cast(Word, word >> WORTH_SHIFT != 0) << WORTH_SHIFT))


@native
def compact_check(key: Key) -> Word:
    """The format's bit and the key's low bits, which differ among all the keys of a bucket."""
    return (cython.cast(Word, 1) << CHECK_BITS | low_bits(key.first, CHECK_BITS)) << CHECK_SHIFT


@native
def own_mask(word: Word, key: Key) -> Word:
    """All ones if the word is this position's compact entry, else 0."""
    checked: Word = low_bits(~cython.cast(Word, 0) << CHECK_SHIFT, WORTH_SHIFT)
    return -cython.cast(Word, word & checked == compact_check(key))


@native
def recall_compact(bucket: cython.pointer[Word], key: Key, depth: cython.int) -> Entry:
    found: Word = 0
    at: cython.int
    for at in range(4):
        word: Word = load_word(bucket + at)
        found = max(found, word & own_mask(word, key))
    lower: cython.int = found >> 8 & 255
    upper: cython.int = found & 255
    return Entry(lower=lower - 128, upper=128 - upper, depth=depth, hint=0)


@native
def remember_compact(bucket: cython.pointer[Word], key: Key, entry: Entry, worth: Word) -> None:
    """Replaces the position's own word, or else the one worth least."""
    least: Word = ~cython.cast(Word, 0)
    at: Word
    for at in range(4):
        word: Word = load_word(bucket + at)
        least = min(least, (word & ~own_mask(word, key)) >> 2 << 2 | at)
    bounds: Word = (entry.lower + 128) << 8 | (128 - entry.upper)
    store_word(bucket + (least & 3), worth << WORTH_SHIFT | compact_check(key) | bounds)


@native
def full_check(memory: cython.pointer[Memory], key: Key, at: cython.int) -> Word:
    """Word 1, 2 or 3 of a full entry. The hash in the last ties the other two together."""
    if at < 3:
        return low_bits(key.first if at == 1 else key.second, PAYLOAD_BITS)
    rest: Word = key.first >> PAYLOAD_BITS << 8 | key.second >> PAYLOAD_BITS
    return low_bits(scramble(memory, key) >> 8 << 32 | memory.kind << 16 | rest, PAYLOAD_BITS)


@native
def full_data(memory: cython.pointer[Memory], bucket: cython.pointer[Word], key: Key) -> Word:
    """The data of the bucket's entry if it is this position's, else 0."""
    data: Word = low_bits(load_word(bucket), WORTH_SHIFT)
    wrong: Word = data >> PAYLOAD_BITS
    at: cython.int
    for at in range(1, 4):
        wrong |= low_bits(load_word(bucket + at), WORTH_SHIFT) ^ data ^ full_check(memory, key, at)
    return 0 if wrong else data


@native
def recall_full(
    memory: cython.pointer[Memory], bucket: cython.pointer[Word], key: Key, depth: cython.int
) -> Entry:
    data: Word = full_data(memory, bucket, key) or full_data(memory, bucket + 4, key)
    stored_depth: cython.int = data >> 7 & 127
    bounds: Word = data >> 14 if stored_depth == depth else 0
    lower: cython.int = bounds >> GRADE_BITS
    upper: cython.int = low_bits(bounds, GRADE_BITS)
    most: cython.int = 1 << (GRADE_BITS - 1)
    return Entry(lower=lower - most, upper=most - upper, depth=stored_depth, hint=data & 127)


@native
def remember_full(
    memory: cython.pointer[Memory],
    bucket: cython.pointer[Word],
    key: Key,
    entry: Entry,
    worth: Word,
) -> None:
    """Replaces the position's own bucket, or else the one worth less."""
    if full_data(memory, bucket + 4, key) or (
        not full_data(memory, bucket, key) and bucket_worth(bucket + 4) < bucket_worth(bucket)
    ):
        bucket += 4
    most: cython.int = 1 << (GRADE_BITS - 1)
    bounds: Word = cython.cast(Word, entry.lower + most) << GRADE_BITS | (most - entry.upper)
    data: Word = bounds << 14 | entry.depth << 7 | entry.hint
    store_word(bucket, worth << WORTH_SHIFT | data)
    at: cython.int
    for at in range(1, 4):
        store_word(bucket + at, worth << WORTH_SHIFT | data ^ full_check(memory, key, at))


@native
def bucket_worth(bucket: cython.pointer[Word]) -> Word:
    most: Word = 0
    at: cython.int
    for at in range(4):
        most = max(most, load_word(bucket + at))
    return most
