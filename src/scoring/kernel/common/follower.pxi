# Recovers the best play with a second search, which mostly finds each move in the table at once.
#
# It needs nodes with bounds, `move_count` and `current`, and the kernel's `move_name`, `best_move`
# and `follow_line`. That plays a root's best move, and is True if it finds the best answer.


cdef str current_move(Search search, Node *node):
    return move_name(search, node, node.current)


cdef list best_play(Search search):
    cdef State *source = &search.state
    cdef long long spent = 0
    if not source.root.move_count:
        return []
    line = [move_name(search, source.root, best_move(source.root))]
    if is_finished(source) and source.root.lower == source.root.upper:
        if search.follower is None:
            search.follower = Search(search.rules, search.table)
        search.follower.state.table = source.table
        while follow_line(search.follower, source, len(line), spent):
            source = &search.follower.state
            spent += source.nodes
            line.append(move_name(search, source.root, best_move(source.root)))
    return line
