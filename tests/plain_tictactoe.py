"""Tic-tac-toe and plain minimax on nine-letter strings. It uses nothing from Plystorm."""

from functools import cache

WIN = 1_000_000
CELLS = [column + row for row in "123" for column in "abc"]
LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]


def side_to_move(board):
    return "X" if board.count("X") == board.count("O") else "O"


def is_won(board):
    return any(board[a] == board[b] == board[c] != "." for a, b, c in LINES)


def children(board):
    if is_won(board):
        return {}
    mark = side_to_move(board)
    return {CELLS[at]: board[:at] + mark + board[at + 1 :] for at in range(9) if board[at] == "."}


def heuristic(board):
    total = 0
    for line in LINES:
        marks = [board[at] for at in line if board[at] != "."]
        if len(set(marks)) == 1:
            total += 10 ** len(marks) * (1 if marks[0] == side_to_move(board) else -1)
    return total


@cache
def value(board, depth=9, ply=0):
    """For the side to move, with wins counted from `ply` plies earlier."""
    if is_won(board):
        return ply - WIN
    if "." not in board:
        return 0
    if depth == 0:
        return heuristic(board)
    return max(-value(child, depth - 1, ply + 1) for child in children(board).values())


def move_values(board, depth=9):
    return {move: -value(child, depth - 1, 1) for move, child in children(board).items()}


@cache
def all_boards():
    boards = level = ["." * 9]
    while level := sorted({child for board in level for child in children(board).values()}):
        boards = boards + level
    return boards


def unfinished_boards():
    return [board for board in all_boards() if children(board)]
