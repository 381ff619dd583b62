# What every search has, whatever it searches: memory of its own, and a clock.

cimport cython
from libc.limits cimport LLONG_MAX
from libc.stdlib cimport calloc, free
from libc.string cimport memcpy, memset
from posix.time cimport CLOCK_MONOTONIC, clock_gettime, timespec

from common_types cimport *
from machine cimport *

from plystorm.scoring.contract import Frame

include "scores.pxi"


@cython.internal
cdef class Blocks:
    cdef void *blocks[16]
    cdef int block_count

    def __dealloc__(self):
        for at in range(self.block_count):
            free(self.blocks[at])

    def let_go(self):
        pass

    cdef void *allocate(self, size_t count, size_t size) except NULL:
        """Zeros that last as long as the search. A large block takes no memory until it is used."""
        cdef void *block = calloc(count, size)
        if block == NULL:
            raise MemoryError
        self.blocks[self.block_count] = block
        self.block_count += 1
        return block

    cdef void *renew(self, void *used, size_t size) except NULL:
        """Gives a block's memory back, and returns an unused one."""
        cdef void *block = self.allocate(size, 1)
        self.block_count -= 1
        for at in range(self.block_count):
            self.blocks[at] = block if self.blocks[at] == used else self.blocks[at]
        free(used)
        return block


cdef inline double seconds_now() noexcept nogil:
    cdef timespec now
    clock_gettime(CLOCK_MONOTONIC, &now)
    return now.tv_sec + now.tv_nsec * 1e-9
