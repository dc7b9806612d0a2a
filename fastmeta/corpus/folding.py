"""What counts as the same word: case, normal forms, apostrophes and quotation marks are folded."""

from functools import cache
from unicodedata import normalize

import numpy as np
import orjson

from ..data import FOLDER
from ..kernels.jit import Array
from ..kernels.tokenize import IGNORABLE

# Of the rules that make words and lemmas of text. A saved index records it, and is asked by its own rules. The first
# read markup as text, kept "qu'il" whole, folded İ as Unicode does, and took the dictionary's one lemma.
EDITION = 2
QUOTE = '"'
_DOTTED = frozenset("İ\u0307")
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


def fold_word(word: str, edition: int = EDITION) -> str:
    if word.isascii():
        return ASCII_ALIASES.get(word.lower(), word.lower())
    plain = word.translate(_replacements())
    if edition > 1 and not _DOTTED.isdisjoint(plain):
        # Unicode folds the Turkish capital to an i with a second dot, which nobody types.
        plain = normalize("NFC", plain).replace("İ", "I")
    compatible = normalize("NFKC", normalize("NFKC", plain).casefold())
    # Some compatibility forms would be several tokens: ½ is 1⁄2.
    folded = compatible if compatible.isalnum() or len(compatible) == 1 else normalize("NFC", plain.casefold())
    # Normalising can bring out more to fold, such as the apostrophe in ŉ. Saved words are folded again when read.
    return folded if folded == word else fold_word(folded, edition)


def unfolded(word: str) -> list[str]:
    """The spellings under which a dictionary may list a folded word: with ß or a final ς, and with a capital."""
    if "ss" not in word and not word.endswith("σ"):
        return [word, word.capitalize()]
    spellings = [word[:at] + "ß" + word[at + 2 :] for at in range(1, len(word)) if word.startswith("ss", at)]
    spellings.append(word[:-1] + "ς" if word[-1] == "σ" else word)
    return [*spellings, *map(str.capitalize, spellings)]
