"""The transposition table's entries, read and written without locks.

The table is an array of buckets of four words. A word begins with its worth (5 bits, the
logarithm of the nodes that it saves) and a bit that tells the two formats apart:

    compact   one word, for solving 7x6: 36 bits of key, the bounds, the hint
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
    PAYLOAD_BITS,
    WORTH_SHIFT,
    Entry,
    Key,
    Memory,
)
from cython.cimports.machine import STANDARD_BOARD, Word, bit_length, load_word, store_word

from plystorm.scoring.kernel.native import native


@native
def low_bits(word: Word, count: cython.int) -> Word:
    return word & ((cython.cast(Word, 1) << count) - 1)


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
def bucket_of(memory: cython.pointer[Memory], key: Key) -> cython.pointer[Word]:
    """A full entry may lie in either bucket of a cache line, and this is the first."""
    index: Word = (scramble(memory, key) >> 32) * memory.buckets >> 32
    return memory.words + 4 * (index if is_compact(memory) else index >> 1 << 1)


@native
def recall(memory: cython.pointer[Memory], key: Key, depth: cython.int) -> Entry:
    """The bounds for this very depth, and a hint from any. A miss has bounds that say nothing."""
    if is_compact(memory):
        return recall_compact(bucket_of(memory, key), key, depth)
    return recall_full(memory, key, depth)


@native
def remember(memory: cython.pointer[Memory], key: Key, entry: Entry, nodes: Word) -> None:
    worth: Word = min(bit_length(nodes), 31)
    bucket: cython.pointer[Word] = bucket_of(memory, key)
    # One write in eight ages the bucket, or costly entries of old requests would stay for good.
    if scramble(memory, key) >> 24 & 7 == 0:
        age(bucket, 4 if is_compact(memory) else 8)
    if is_compact(memory):
        remember_compact(bucket, key, entry, worth)
    else:
        remember_full(memory, key, entry, worth)


@native
def age(words: cython.pointer[Word], count: cython.int) -> None:
    at: cython.int
    for at in range(count):
        word: Word = load_word(words + at)
        store_word(words + at, word - (cython.cast(Word, word >> WORTH_SHIFT != 0) << WORTH_SHIFT))


@native
def compact_check(key: Key) -> Word:
    """The format's bit and the key's low bits, which differ among all the keys of a bucket."""
    return cython.cast(Word, 1) << CHECK_BITS | low_bits(key.first, CHECK_BITS)


@native
def holds_compact(word: Word, key: Key) -> cython.bint:
    return low_bits(word >> CHECK_SHIFT, CHECK_BITS + 1) == compact_check(key)


@native
def recall_compact(bucket: cython.pointer[Word], key: Key, depth: cython.int) -> Entry:
    found: Word = 0
    at: cython.int
    for at in range(4):
        word: Word = load_word(bucket + at)
        found = word if holds_compact(word, key) else found
    lower: cython.int = found >> 14 & 255
    upper: cython.int = found >> 6 & 255
    return Entry(lower=lower - 128, upper=128 - upper, depth=depth, hint=found & 63)


@native
def remember_compact(bucket: cython.pointer[Word], key: Key, entry: Entry, worth: Word) -> None:
    """Replaces the position's own word, or else the one worth least."""
    least: Word = ~cython.cast(Word, 0)
    at: Word
    for at in range(4):
        word: Word = load_word(bucket + at)
        own: cython.bint = holds_compact(word, key)
        worth = max(worth, word >> WORTH_SHIFT if own else 0)
        least = min(least, (0 if own else (word >> WORTH_SHIFT) + 1) << 2 | at)
    data: Word = (entry.lower + 128) << 14 | (128 - entry.upper) << 6 | entry.hint
    store_word(
        bucket + (least & 3), worth << WORTH_SHIFT | compact_check(key) << CHECK_SHIFT | data
    )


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
def recall_full(memory: cython.pointer[Memory], key: Key, depth: cython.int) -> Entry:
    bucket: cython.pointer[Word] = bucket_of(memory, key)
    data: Word = full_data(memory, bucket, key) or full_data(memory, bucket + 4, key)
    stored_depth: cython.int = data >> 7 & 127
    bounds: Word = data >> 14 if stored_depth == depth else 0
    lower: cython.int = bounds >> GRADE_BITS
    upper: cython.int = low_bits(bounds, GRADE_BITS)
    most: cython.int = 1 << (GRADE_BITS - 1)
    return Entry(lower=lower - most, upper=most - upper, depth=stored_depth, hint=data & 127)


@native
def remember_full(memory: cython.pointer[Memory], key: Key, entry: Entry, worth: Word) -> None:
    """Replaces the position's own bucket, or else the one worth less."""
    bucket: cython.pointer[Word] = bucket_of(memory, key)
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
