"""Gold labels, and how far given ones agree with them."""

from collections.abc import Iterator

from ...kernels.jit import Array
from ...support.errors import FastmetaError
from ...support.statistics import precision_recall_f

_VERDICTS = {
    **dict.fromkeys(["1", "1.0", "y", "yes", "true"], True),
    **dict.fromkeys(["0", "0.0", "n", "no", "false"], False),
}
# A name, a value, and the number of cases.
Measure = tuple[str, float, int]


def verdict(cell: str, place: str) -> bool:
    if cell.lower() not in _VERDICTS:
        raise FastmetaError(f"{place}: {cell!r} is not a label; write 1 or 0")
    return _VERDICTS[cell.lower()]


def classification(given: Array, labels: Array, prefix: str = "") -> Iterator[Measure]:
    for name, value in precision_recall_f(int((given & labels).sum()), int(given.sum()), int(labels.sum())).items():
        yield prefix + name, value, len(labels)
