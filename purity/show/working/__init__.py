"""Worked solutions. Every figure in one comes from the functions in `spec` that grow the tree."""
