# The data that the kernels have in common.

from machine cimport Word

# A position's identity: its own bits if they fit, or else two independent hashes.
cdef struct Key:
    Word first, second

cdef struct HashedTable:
    Word *words
    Word buckets

# See costly.pxi.
cdef enum:
    COSTLY_NODES = 1000
    MOST_COSTLY = 2048

cdef struct CostlyEntry:
    Key key
    unsigned int low_data   # with `high_data`, 48 bits that only the kernel reads
    unsigned short high_data
    short priority

cdef struct CostlyList:
    CostlyEntry *entries
    int count
