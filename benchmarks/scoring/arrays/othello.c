/* A plain alpha-beta with the rules and the heuristic of examples/othello.py, and no table.
 * Takes a depth and two bitboards. Prints the score, the nodes and the seconds. */

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define count __builtin_popcountll
#define CORNERS 0x8100000000000081
typedef uint64_t Bits;

static const int STEPS[] = {1, 7, 8, 9, -1, -7, -8, -9};
static long nodes;

static inline Bits shift(Bits bits, int step) { return step > 0 ? bits << step : bits >> -step; }

static inline Bits run_from(Bits cells, Bits theirs, int step) {
    Bits passable = abs(step) == 8 ? theirs : theirs & 0x7E7E7E7E7E7E7E7E, run = 0;
    for (int length = 0; length < 6; length++) run |= shift(cells | run, step) & passable;
    return run;
}

static inline Bits playable(Bits mine, Bits theirs) {
    Bits cells = 0;
    for (int at = 0; at < 8; at++) cells |= shift(run_from(mine, theirs, STEPS[at]), STEPS[at]);
    return cells & ~(mine | theirs);
}

static int search(Bits mine, Bits theirs, int depth, int alpha, int beta) {
    Bits cells = playable(mine, theirs);
    nodes++;
    if (!cells && !playable(theirs, mine)) {
        int lead = count(mine) - count(theirs), empty = count(~(mine | theirs));
        return lead > 0 ? lead + empty : lead < 0 ? lead - empty : 0;
    }
    if (!depth) {
        int corners = count(mine & CORNERS) - count(theirs & CORNERS);
        return count(cells) - count(playable(theirs, mine)) + 10 * corners;
    }
    if (!cells) return -search(theirs, mine, depth - 1, -beta, -alpha);
    for (; cells && alpha < beta; cells &= cells - 1) {
        Bits placed = cells & -cells, flipped = 0;
        for (int at = 0; at < 8; at++) {
            Bits run = run_from(placed, theirs, STEPS[at]);
            flipped |= shift(run, STEPS[at]) & mine ? run : 0;
        }
        int score = -search(theirs ^ flipped, mine | flipped | placed, depth - 1, -beta, -alpha);
        alpha = score > alpha ? score : alpha;
    }
    return alpha;
}

int main(int argc, char **argv) {
    if (argc != 4) return 2;
    clock_t began = clock();
    int score = search(atoll(argv[2]), atoll(argv[3]), atoi(argv[1]), -1000, 1000);
    printf("%d %ld %f\n", score, nodes, (double)(clock() - began) / CLOCKS_PER_SEC);
}
