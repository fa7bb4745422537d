"""The hunt for the smallest table that a program gets wrong."""
