"""The bound on a search through ties."""

SEARCH = 10_000  # nodes grown or judged again under another way of breaking ties


class Budget:
    """Counts work down. `refusals` rises whenever a search is cut short for want of it."""

    def __init__(self, left: float) -> None:
        self.left, self.refusals = left, 0

    def spend(self, amount: float = 1) -> bool:
        """Whether there was enough left."""
        self.left -= amount
        self.refusals += self.left < 0
        return self.left >= 0
