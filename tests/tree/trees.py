from plystorm.tree.plan import plan_of
from plystorm.tree.reply_fields import reply_fields


def new_tree(request):
    return plan_of(request).new_tree(request)


def reply_of(tree, stopped):
    return reply_fields(tree.request, plan_of(tree.request), tree.root_moves(), stopped, 0, 0.0)
