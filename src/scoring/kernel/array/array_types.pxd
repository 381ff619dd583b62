# The data of the search for any ArrayGame. On the stack, wins are counted from the root.

from common_types cimport CostlyList, HashedTable, Key
from machine cimport Number
from rules_types cimport Game

cdef enum:
    LARGE_NODES = 16
    HISTORY_BITS = 12

cdef enum Fault:
    NO_FAULT, RULES_FAILED, ENDLESS

cdef struct Entry:
    int lower, upper
    int move                # its place in the game's list, from 1; or 0

cdef struct Move:
    Number code
    Number rank             # the highest is searched first
    int lower, upper        # seen by the side that makes it
    int place

cdef struct Node:
    Number *integers
    Move *moves             # those before `current` are in the order of their search
    Key key
    int ply, depth, move_count, current, table_move
    int alpha, beta, lower, upper
    bint again              # whether the side that moved here moves again
    bint side               # whether the root's side is to move
    bint is_large           # whether its subtree is likely to repay the table, and good ordering
    long long nodes_before
    # These outlast the node, for the next one at its ply.
    Number killers[2]
    long long usual_nodes   # 16 times a running mean of the size of its subtree

cdef struct State:
    Game game
    bint solving
    bint has_extra_turns    # as far as this search has seen
    HashedTable table
    Node *root
    Node *top               # NULL between searches of the root
    int alpha, beta
    long long nodes         # the positions made by the rules, also those made only to order moves
    Fault fault
    Node *faulty            # where the rules failed, and the move that led there
    Number faulty_move
    CostlyList costly
    int history[2][1 << HISTORY_BITS]
