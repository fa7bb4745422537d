"""ID3, C4.5 and CART as the books print them. Read `generate` first, and then each of the three.

>>> import purity
>>> from purity.textbook import c45, cart, id3
>>> [algorithm.fit(purity.read("weather")).leaves for algorithm in (id3, c45, cart)]
[5, 5, 7]

This is slow, and plain on purpose. `purity.fit` grows the same trees, and tests hold the two equal.
"""

from purity.textbook import c45, cart, id3

__all__ = ["c45", "cart", "id3"]
