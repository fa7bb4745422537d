"""The parts in which particular programs depart from the books, and those programs' recipes."""
