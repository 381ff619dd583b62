# The scale of score.py, for code that runs without the GIL.

from plystorm.scoring import score as scale

cdef int WIN = scale.WIN
cdef int HEURISTIC_LIMIT = scale.HEURISTIC_LIMIT
cdef int SOLVE = scale.SOLVE


cdef inline int to_root(int score, int plies) noexcept nogil:
    """Mate-distance adjustment: the same result, counted from `plies` earlier in the game."""
    if score > HEURISTIC_LIMIT:
        return score - plies
    return score + plies if score < -HEURISTIC_LIMIT else score


cdef inline int from_root(int score, int plies) noexcept nogil:
    return max(-WIN, min(WIN, to_root(score, -plies)))
