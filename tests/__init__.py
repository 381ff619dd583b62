"""A regular package, or the `tests` that pymycobot installs would be imported instead."""
