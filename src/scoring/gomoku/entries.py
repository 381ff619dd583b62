"""Gomoku's entries in the shared table: two words, and four entries to a cache line.

A word begins as those of `kernel/entries.py` do, with five bits of worth. Then come the bits 01,
which no other game's entry has, and 57 bits of its own: the data in the first word, and in the
second the key XOR the data, so that an entry that two writers mixed reads as a miss. A board does
not fit in a word, so the key is a hash of 64 bits.
"""

import cython
from cython.cimports.goban import PLY, WIN, Entry, Memory
from cython.cimports.machine import Word, load_word, store_word

from plystorm.scoring.kernel.native import native


@native
def bucket_of(memory: cython.pointer[Memory], key: Word) -> cython.pointer[Word]:
    return memory.words + 8 * (((key ^ memory.kind) >> 32) * memory.buckets >> 32)


@native
def marked(payload: Word) -> Word:
    return payload << 7 >> 7 | cython.cast(Word, 1) << 57


@native
def data_at(memory: cython.pointer[Memory], words: cython.pointer[Word], key: Word) -> Word:
    """The entry's data if it is this position's, else 0."""
    data: Word = load_word(words) << 5 >> 5
    check: Word = load_word(words + 1) << 5 >> 5
    return data if data == marked(data) and check == marked(data ^ key ^ memory.kind) else 0


@native
def recall(memory: cython.pointer[Memory], key: Word) -> Entry:
    bucket: cython.pointer[Word] = bucket_of(memory, key)
    data: Word = 0
    at: cython.int
    for at in range(0, 8, 2):
        data = data or data_at(memory, bucket + at, key)
    score: cython.int = data >> 25 & 0x1FFFFF
    return Entry(score=score - WIN, bound=data & 3, depth=data >> 2 & 8191, cell=data >> 15 & 1023)


@native
def remember(memory: cython.pointer[Memory], key: Word, entry: Entry, clock: Word) -> None:
    """Replaces the position's own entry, or else the one worth least.

    `clock` is any count that changes often. By it one write in 16 ages the other entries, or deep
    ones of old requests would stay for good.
    """
    bucket: cython.pointer[Word] = bucket_of(memory, key)
    chosen: cython.int = 0
    least: Word = 32
    at: cython.int
    for at in range(0, 8, 2):
        if data_at(memory, bucket + at, key):
            chosen = at
            break
        word: Word = load_word(bucket + at)
        if word >> 59 < least:
            chosen, least = at, word >> 59
        if clock % 16 == 0 and word >> 59:
            store_word(bucket + at, word - (cython.cast(Word, 1) << 59))
    worth: Word = min(31, 1 + entry.depth // PLY)
    score: Word = entry.score + WIN
    data: Word = score << 25 | entry.cell << 15 | entry.depth << 2 | entry.bound
    store_word(bucket + chosen, worth << 59 | marked(data))
    store_word(bucket + chosen + 1, worth << 59 | marked(data ^ key ^ memory.kind))
