"""The parts of a learner, as the books give them. Each is a function or a frozen record."""
