"""What counts as the same word: case, normal forms, apostrophes and quotation marks are folded."""

from functools import cache
from unicodedata import normalize

import numpy as np
import orjson

from ..data import FOLDER
from ..kernels.jit import Array
from ..kernels.tokenize import IGNORABLE

QUOTE = '"'
# Typewriter spellings, which the kernel's ASCII folding does not cover.
ASCII_ALIASES = {"''": QUOTE, "``": QUOTE, ",,": QUOTE, "`": "'", "n`t": "n't"}
ASCII_ALIASES |= {f"`{clitic}": f"'{clitic}" for clitic in ("s", "d", "m", "re", "ve", "ll")}


@cache
def character_classes() -> Array:
    table = orjson.loads((FOLDER / "character_classes.json").read_bytes())
    return np.repeat(np.array(table["classes"], np.uint8), table["runs"])


@cache
def _replacements() -> dict[int, str | None]:
    table: dict[int, str | None] = dict.fromkeys(np.flatnonzero(character_classes() == IGNORABLE).tolist())
    for characters, plain in (("“”„«»‟″", QUOTE), ("‘’‚‹›´ʼ′＇`", "'"), ("…", "..."), ("‐‑", "-")):
        table |= dict.fromkeys(map(ord, characters), plain)
    return table


def fold_word(word: str) -> str:
    if word.isascii():
        return ASCII_ALIASES.get(word.lower(), word.lower())
    plain = word.translate(_replacements())
    compatible = normalize("NFKC", normalize("NFKC", plain).casefold())
    # Some compatibility forms would be several tokens: ½ is 1⁄2.
    folded = compatible if compatible.isalnum() or len(compatible) == 1 else normalize("NFC", plain.casefold())
    # Normalising can bring out more to fold, such as the apostrophe in ŉ. Saved words are folded again when read.
    return folded if folded == word else fold_word(folded)
