"""The public verbs. Each checks its arguments, and calls `spec`."""
