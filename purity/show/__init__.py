"""Trees, audits and worked solutions, for people to read."""
