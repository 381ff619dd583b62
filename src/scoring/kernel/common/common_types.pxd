# The data that the kernels have in common.

from machine cimport Word

# A position's identity: its own bits if they fit, or else two independent hashes.
cdef struct Key:
    Word first, second

cdef struct HashedTable:
    Word *words
    Word buckets
