"""The replies and trees that callers get, which a notebook shows as pictures."""

from plystorm.display import reply_svg, tree_labels, tree_svg
from plystorm.protocol import reply, tree_node


class Reply(reply.Reply):
    """The answer to a request. docs/protocol.md defines the fields."""

    def svg(self) -> str:
        """The board as a picture, with each move's value. Raises an error reply's error."""
        if self.error:
            raise self.error
        return reply_svg.as_svg(self)

    def _repr_svg_(self) -> str | None:
        return None if self.error else self.svg()


class TreeNode(tree_node.TreeNode):
    """A scored tree. docs/python.md defines the fields."""

    __slots__ = ()

    def svg(self) -> str:
        """The tree as a picture."""
        return tree_svg.as_svg(tree_labels.abridged(self))

    _repr_svg_ = svg
