"""Pruning: pure functions from a tree to a smaller one."""
