"""Tables in; trees in and out."""
