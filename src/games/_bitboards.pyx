"""Reads and writes a grid's bitboards (see `bitboards.py`), which Python is slow at."""

cimport cython
from cpython.long cimport PyLong_AsUnsignedLongLongMask
from libc.limits cimport ULLONG_MAX
from libc.string cimport memset

from array import array

cdef enum:
    MOST_WORDS = 8
    MOST_BITS = 64 * MOST_WORDS

cdef struct Marks:
    unsigned long long words[MOST_WORDS]


cdef inline bint has_bit(Marks *marks, int bit) noexcept:
    return marks.words[bit >> 6] >> (bit & 63) & 1


cdef inline void set_bit(Marks *marks, int bit) noexcept:
    marks.words[bit >> 6] |= 1ULL << (bit & 63)


@cython.final
cdef class Bitboards:
    cdef int width, height, words, line_count
    cdef bytes cells  # the numbers of their bits, as C ints
    cdef bytes lines  # as words

    def __init__(self, int width, int height, cells, lines):
        bits = [cell.bit_length() - 1 for cell in cells]
        if len(bits) != width * height or max(bits) >= MOST_BITS:
            raise ValueError(f"a grid has a bit for each cell, and {MOST_BITS} at most")
        self.width, self.height, self.words = width, height, max(bits) // 64 + 1
        self.cells, self.line_count = array("i", bits).tobytes(), len(lines)
        words = [line >> 64 * word & ULLONG_MAX for line in lines for word in range(self.words)]
        self.lines = array("Q", words).tobytes()

    def has_line(self, number):
        cdef Marks marks = self.unpacked(number)
        cdef const unsigned long long *lines = <unsigned long long *><char *>self.lines
        for line in range(self.line_count):
            for word in range(self.words):
                if lines[line * self.words + word] & ~marks.words[word]:
                    break
            else:
                return True
        return False

    def text(self, xs, os):
        cdef Marks x = self.unpacked(xs), o = self.unpacked(os)
        cdef const int *bits = <int *><char *>self.cells
        cdef const char *symbols = b".XO?"
        cdef char[2 * MOST_BITS] text
        for row in range(self.height):
            for at in range(row * self.width, (row + 1) * self.width):
                text[at + row] = symbols[has_bit(&x, bits[at]) + 2 * has_bit(&o, bits[at])]
            text[(row + 1) * self.width + row] = c"/"
        return text[: (self.width + 1) * self.height - 1].decode("ascii")

    def marks(self, str symbols):
        cdef Marks xs = self.unpacked(0), os = xs
        cdef const int *bits = <int *><char *>self.cells
        cdef bytes text = symbols.encode()
        for at in range(min(len(text), self.width * self.height)):
            if (<char *>text)[at] in b"XO":
                set_bit(&xs if (<char *>text)[at] == c"X" else &os, bits[at])
        return self.packed(&xs), self.packed(&os)

    def dropped(self, list moves, dict columns):
        cdef Marks xs = self.unpacked(0), os = xs
        cdef const int *bits = <int *><char *>self.cells
        cdef int[MOST_BITS] heights
        cdef int column
        memset(heights, 0, self.width * sizeof(int))
        for ply in range(len(moves)):
            column = columns.get(moves[ply], -1)
            if not 0 <= column < self.width or heights[column] == self.height:
                return None
            heights[column] += 1
            at = (self.height - heights[column]) * self.width + column
            set_bit(&os if ply % 2 else &xs, bits[at])
        return self.packed(&xs), self.packed(&os)

    cdef Marks unpacked(self, number):
        cdef Marks marks
        for word in range(self.words):
            number = number >> 64 if word else number
            marks.words[word] = PyLong_AsUnsignedLongLongMask(number)
        return marks

    cdef object packed(self, Marks *marks):
        cdef object number = marks.words[self.words - 1]
        for word in reversed(range(self.words - 1)):
            number = number << 64 | marks.words[word]
        return number
