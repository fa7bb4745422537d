"""Other programs' trees, read as claims about a data set."""
