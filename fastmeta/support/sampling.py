"""Random samples of streams."""

import heapq
import random
from collections.abc import Iterable
from typing import TypeVar

from .errors import require_at_least

Item = TypeVar("Item")


def sample_in_order(items: Iterable[Item], size: int, seed: int) -> list[Item]:
    """A uniform sample, in the stream's order, that holds no more than itself in memory."""
    require_at_least("sample", size, 1)
    chance = random.Random(seed)
    chosen = heapq.nsmallest(size, enumerate(items), key=lambda _: chance.random())
    return [item for _, item in sorted(chosen, key=lambda pair: pair[0])]
