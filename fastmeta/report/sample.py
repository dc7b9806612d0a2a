"""Example sentences for many keys, drawn from a stream within one budget."""

import random
from bisect import insort
from collections.abc import Hashable
from operator import itemgetter
from typing import Generic, TypeVar

Item = TypeVar("Item")
# A key's first example is worth far more than its second, so it may draw a lot this many times as high.
_FIRST_ALLOWANCE = 30
_THINNING = 0.9


class EvenSample(Generic[Item]):
    """At most `each` items of a key and `budget` in all. A key's items all have the same chance, wherever they stand.

    Every item draws a lot. The lowest lots under a bar are kept, and the bar falls when the budget is spent.
    """

    def __init__(self, each: int, budget: int) -> None:
        self._each, self._budget = each, budget
        self._lots, self._bar = random.Random(0), 1.0
        self._kept: dict[Hashable, list[tuple[float, Item]]] = {}
        self._size = 0

    def add(self, key: Hashable, item: Item) -> None:
        kept = self._kept.setdefault(key, [])
        insort(kept, (self._lots.random(), item), key=itemgetter(0))
        self._size += 1
        self._trim(key)
        while self._size > self._budget:
            self._bar *= _THINNING
            for other in list(self._kept):
                self._trim(other)

    def _trim(self, key: Hashable) -> None:
        kept = self._kept[key]
        while kept and (len(kept) > self._each or kept[-1][0] > self._bar * (1 if kept[1:] else _FIRST_ALLOWANCE)):
            kept.pop()
            self._size -= 1
        if not kept:
            del self._kept[key]

    def of(self, key: Hashable) -> list[Item]:
        """In random order, so that the first few are a fair sample too."""
        return [item for _, item in self._kept.get(key, ())]
