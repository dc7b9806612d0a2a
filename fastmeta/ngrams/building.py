"""An index under construction, within a memory budget."""

import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from ..corpus.vocabulary import BOUNDARY, Vocabulary
from ..kernels.jit import Array
from ..support.buffers import release_buffers
from ..support.errors import FastmetaError, require_at_least
from ..support.folders import FolderWriter, new_folder
from ..support.outputs import StrPath, work_folder
from ..support.threads import thread_count
from .index import KIND, TRIE
from .pages import Layout, PageFile
from .saved_words import save_words
from .sorting import Sorter
from .token_store import TokenStore

MAX_ORDER = 16
_THREAD_BYTES_PER_WORD = 10 << 20
_FREE_BYTES = 100 << 20


def parse_size(size: int | str) -> int:
    match = re.fullmatch(r"(\d+(?:\.\d+)?) *(?:([KMGT])i?)?B?", str(size).strip(), re.IGNORECASE)
    if not match or (isinstance(size, str) and not match[2]):
        raise FastmetaError(f"memory must be a size with a unit, such as 500M or 2G, not {size!r}")
    return int(float(match[1]) * 1024 ** " KMGT".index((match[2] or " ").upper()))


@dataclass
class Build:
    """An index under construction, within a memory budget."""

    folder: FolderWriter
    scratch: Path
    order: int
    min_count: int
    batch_bytes: int
    threads: int

    def batch_rows(self, bytes_per_row: int) -> int:
        return min(max(self.batch_bytes // bytes_per_row, 16), 1 << 31)

    def token_store(self) -> TokenStore:
        return TokenStore(self.scratch / "tokens", self.batch_rows(8), self.order)

    def finish(self, vocabulary: Vocabulary, counts: Array, sort: Callable[[Array, Sorter], list[PageFile]]) -> None:
        """`sort` gets each id's rank, and returns the rows to count as sorted runs."""
        self.folder.facts["tokens"] = int(counts[BOUNDARY + 1 :].sum())
        ranks = save_words(self.folder, vocabulary, counts, self.min_count)
        layout = Layout.of(self.order, len(ranks))
        sorter = Sorter(layout, self.scratch, self.threads)
        trie = sorter.build(sort(ranks, sorter), self.min_count)
        shutil.move(trie.path, self.folder.path / TRIE)
        self.folder.adopt(TRIE)
        self.folder.write_array("directory", trie.directory)
        self.folder.facts |= {"escape_bits": layout.escape_bits, "ngrams": trie.ngrams.tolist()}


@contextmanager
def building(
    output: StrPath, order: int, min_count: int, memory: int | str, tmp: StrPath | None, threads: int | None
) -> Iterator[Build]:
    if not 1 <= order <= MAX_ORDER:
        raise FastmetaError(f"order must be from 1 to {MAX_ORDER}, not {order}")
    require_at_least("min_count", min_count, 1)
    budget, per_thread = parse_size(memory), _THREAD_BYTES_PER_WORD * max(order, 5)
    # Up to a quarter of the budget goes to threads' buffers, however many there are, so that batches stay the same.
    workers = min(thread_count(threads), max(1, (_FREE_BYTES + budget // 4) // per_thread))
    target = Path(output).resolve()
    with new_folder(output, KIND) as folder, work_folder(tmp or target.parent, f"{target} runs") as scratch:
        folder.facts |= {"order": order, "min_count": min_count}
        yield Build(folder, scratch, order, min_count, budget * 3 // 4, workers)
    release_buffers()
