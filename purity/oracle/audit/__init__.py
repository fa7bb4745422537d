"""The audit: whether some way of breaking ties leads to a tree. `audit` is the way in."""
