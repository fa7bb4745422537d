"""The audit: whether some way of breaking ties leads to a tree. `auditor` is the way in."""
