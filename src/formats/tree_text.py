"""A scored tree as text, JSON or Graphviz DOT."""

import json
from collections.abc import Iterator
from dataclasses import asdict, replace
from itertools import count

import typer

from plystorm.formats.phrases import printable, value_label
from plystorm.protocol.tree_node import TreeNode

LEGEND = "Values are the root side's, with wins and losses in plies from the root."
_MOST_MOVES, _BEST_FEW = 64, 5
_LONGEST_BOARD = 80


def value_of(node: TreeNode) -> str:
    outcome = None
    if node.proved and node.score is not None and node.bound == "exact":
        outcome = "win" if node.score > 0 else "loss" if node.score else "draw"
    value = "cut off" if node.cutoff else value_label(node.score, node.bound, outcome)
    return value + " (new)" * node.fresh


def reach_of(root: TreeNode) -> str:
    if root.depth is None:
        return "Every value is proved." if root.proved else ""
    return f"Wins, losses and draws are proved. Other values are estimates at depth {root.depth}."


def abridged(node: TreeNode) -> TreeNode:
    """Of a position with too many moves to read, only the best few."""
    children = node.children
    if len(children) > _MOST_MOVES:
        sign = -1 if node.role == "max" else 1
        scored = [child for child in children if child.best or _tells_more(child, node)]
        scored.sort(
            key=lambda each: (not each.best, each.bound != "exact", sign * (each.score or 0))
        )
        children = scored[:_BEST_FEW]
    return replace(node, children=[abridged(child) for child in children])


def _tells_more(child: TreeNode, parent: TreeNode) -> bool:
    """Than that it is no better than the best move, which holds for every corner of the board."""
    repeats = child.score == parent.score and child.bound not in ("exact", parent.bound)
    return child.score is not None and not repeats


def as_text(root: TreeNode) -> str:
    rows = list(_outline(root, "", ""))
    branch_width = max(len(branch) for branch, _ in rows)
    value_width = max(len(value_of(node)) for _, node in rows)
    shows_boards = len(root.board) <= _LONGEST_BOARD
    lines = [
        typer.style(
            f"{branch:<{branch_width}} {'*' if node.best else ' '} {node.role}  "
            f"{value_of(node):<{value_width}}  {printable(node.board) * shows_boards}".rstrip(),
            bold=node.best or None,
            dim=node.score is None or None,
        )
        for branch, node in rows
    ]
    return "\n".join(
        [
            *lines,
            "",
            typer.style(f"* marks the best line.\n{LEGEND}\n{reach_of(root)}".strip(), dim=True),
        ]
    )


def as_json(root: TreeNode) -> str:
    return json.dumps(asdict(root))


def as_dot(root: TreeNode) -> str:
    """Boxes are max nodes and ellipses min nodes."""
    statements = ['node [fontname="monospace"]', 'edge [fontname="monospace"]']
    numbers = count()

    def add(node: TreeNode) -> str:
        name = f"n{next(numbers)}"
        label = _dot_text(*node.board.split("/"), f"{node.role} {value_of(node)}")
        shape = "box" if node.role == "max" else "ellipse"
        statements.append(f"{name} [label={label}, shape={shape}{_dot_style(node)}]")
        for child in node.children:
            move = _dot_text(child.move or "")
            statements.append(f"{name} -> {add(child)} [label={move}{_dot_style(child)}]")
        return name

    add(root)
    return "\n".join(["digraph tree {", *(f"  {each};" for each in statements), "}"])


def _outline(node: TreeNode, branch: str, indent: str) -> Iterator[tuple[str, TreeNode]]:
    yield branch + printable(node.move or "root"), node
    for child in node.children:
        fork, stem = ("`- ", "   ") if child is node.children[-1] else ("|- ", "|  ")
        yield from _outline(child, indent + fork, indent + stem)


def _dot_text(*lines: str) -> str:
    # Graphviz expands both backslash escapes and HTML entities in a quoted label.
    escapes = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})
    return '"' + "\\n".join(printable(line).translate(escapes) for line in lines) + '"'


def _dot_style(node: TreeNode) -> str:
    if node.cutoff:
        return ", style=dashed, color=gray50, fontcolor=gray40"
    return ", penwidth=3" if node.best else ""
