"""The routes, a module for each group. They read, hand over and reply, and no more."""
