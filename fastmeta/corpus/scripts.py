"""Notices text in a script that puts no spaces between its words, where a token would be a whole clause."""

import re
import warnings

from .chunks import Chunk

_SAMPLE_BYTES = 1 << 12
# Longer than words are: in Chinese characters and hiragana; and in Thai, Lao, Burmese and Khmer.
_CLAUSE = re.compile("[\u3040-\u309f\u3400-\u9fff]{7,}|[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]{25,}")
# A name or a title in an English article is less than this share of it.
_LEAST_SHARE = 0.1


def warn_if_unspaced(chunk: Chunk) -> bool:
    """Looks at the chunk's opening, and returns whether it warned."""
    sample = chunk.text[:_SAMPLE_BYTES].tobytes().rstrip(b"\0")
    clauses = [] if sample.isascii() else _CLAUSE.findall(sample.decode(errors="ignore"))
    if is_unspaced := len("".join(clauses).encode()) > _LEAST_SHARE * len(sample):
        warnings.warn(
            f"{chunk.file or 'the corpus'} has text without spaces between its words, such as {clauses[0][:12]}, "
            "in which no word can be found; segment it into words first",
            stacklevel=2,
        )
    return is_unspaced
