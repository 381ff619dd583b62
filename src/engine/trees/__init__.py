"""Trees for people to look at, in which every score follows from the children that are shown."""
