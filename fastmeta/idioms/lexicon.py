"""Dictionary entries, with their notation spelled out as patterns of words and slots."""

import os
import re
import warnings
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from itertools import islice, product
from operator import ne

import numpy as np

from ..corpus.blocks import split_words
from ..kernels import spans
from ..kernels import word_kinds as kinds_
from ..kernels.jit import Array
from ..support.errors import FastmetaError
from ..support.list_layout import bare_entries, seems_to_have_a_meaning
from ..support.outputs import StrPath
from ..support.tables import read_list
from .entries import has_stray_signs, in_reading_order, without_infinitive_marker
from .words import Words

# Tokens of a pattern that no text can hold, in the order of the matcher's slots.
SLOTS = POSSESSOR, PHRASE, ONE_WORD, ANY_WORDS = ("<possessor>", "<phrase>", "<word>", "<words>")
DETERMINERS = (kinds_.ARTICLE, kinds_.POSSESSIVE, kinds_.GENITIVE)
_MOST_READINGS, _ENTRIES_NAMED = 64, 5
# Dots or a blank that stand for words, as in "ride the ... train".
_GAP = re.compile(r"\s*(?:\.{3,}|…|(?<!\S)(?:_+|\*)(?!\S))\s*")
_LEADING = (kinds_.ARTICLE, kinds_.COPULA, kinds_.FILLER)


def readings(entry: str) -> list[str]:
    """Every way to read the brackets and slashes: "(like) a bat/owl" has four."""
    if not re.search(r"[(\[/]", entry):
        return [entry]
    choices = []
    for part in re.findall(r"(?:[(\[][^()\[\]]*[)\]]|[^\s()\[\]])+", re.sub(r"\s*/\s*", "/", entry)):
        if optional := re.search(r"[(\[]([^()\[\]]*)[)\]]", part):
            inner = (
                optional[1].split("/")
                if " " in optional[1] and not re.search(r"\w/\w+ ", optional[1])
                else readings(optional[1])
            )
            before, after = part[: optional.start()], part[optional.end() :]
            choices.append(
                [each for middle in [*inner, ""] for each in readings(before + middle + after)][:_MOST_READINGS]
            )
        else:
            choices.append([part] if re.fullmatch(r"[\d/]+", part) else part.split("/"))
    return [" ".join(choice) for choice in islice(product(*choices), _MOST_READINGS)]


class Lexicon:
    """`patterns[i]` is a reading of `entries[owners[i]]`, as folded words and slots."""

    def __init__(
        self,
        source: StrPath | Iterable[str],
        words: Words,
        may_be_empty: bool = False,
        as_written: dict[str, str] | None = None,
    ) -> None:
        """`as_written` names further slots, and keeps the patterns' edges."""
        self._words = words
        entries, is_file = read_list(source, "idiom"), isinstance(source, str | os.PathLike)
        self.entries = list(dict.fromkeys(entries if is_file or as_written else bare_entries(entries)))
        slots, name = words.language.slots, f"{source}: " if is_file else ""
        plain = self.entries if as_written else list(map(self._in_plain_notation, self.entries))
        spelled = [(number, reading) for number, entry in enumerate(plain) for reading in readings(entry)]
        names = {
            " ".join(tokens): slot
            for slot, key in ((POSSESSOR, "possessive"), (PHRASE, "phrase"))
            for tokens in split_words(slots.get(key, []))
        }
        names |= as_written or {}
        slot_words = re.compile(r"(?<!\S)(" + "|".join(map(re.escape, [*names, "\n"])) + r")(?!\S)(?: \.(?= |$))?")
        lines = [
            slot_words.sub(lambda found: names[found[1]], " ".join(tokens))
            for tokens in split_words([text for _, text in spelled])
        ]
        # A match cannot start or end with a slot, so one beside a single word is spelled out: "one's own".
        fillers = {
            POSSESSOR: words.language.words.get("possessive", ""),
            PHRASE: words.language.words.get("pronoun", ""),
        }
        numbered = []
        for (number, _), line in zip(spelled, lines, strict=True):
            slot = next((word for word in line.split() if word in fillers), "") if line.count(" ") == 1 else ""
            numbered += (
                [(number, line.replace(slot, word)) for word in fillers[slot].split()] if slot else [(number, line)]
            )
        distinct = sorted({word for _, line in numbered for word in line.split()})
        ids = words.vocabulary.ids(distinct)
        self.id_of = dict(zip(distinct, ids.tolist(), strict=True))
        self.kind_of = dict(zip(distinct, words.kinds.current()[ids].tolist(), strict=True))
        patterns = [(number, line.split() if as_written else self._trimmed(line.split())) for number, line in numbered]
        self.owners = [number for number, pattern in patterns if pattern]
        self.patterns = [pattern for _, pattern in patterns if pattern]
        if not self.patterns and not may_be_empty:
            raise FastmetaError(f"{name}the lexicon has no entries" + " that can match" * bool(self.entries))
        if not as_written:
            self._report_unusable(name)

    def _in_plain_notation(self, entry: str) -> str:
        language = self._words.language
        entry = without_infinitive_marker(in_reading_order(entry, language), language)
        return _GAP.sub(f" {slot[0]} ", entry) if (slot := language.slots.get("phrase")) else entry

    def _report_unusable(self, name: str) -> None:
        """Entries without words, or with something in them that no text would have."""
        usable = {
            owner
            for owner, pattern in zip(self.owners, self.patterns, strict=True)
            if not has_stray_signs(" ".join(word for word in pattern if word not in SLOTS))
        }
        unusable = [
            repr(entry) for at, entry in enumerate(self.entries) if at not in usable or seems_to_have_a_meaning(entry)
        ]
        if unusable:
            examples = ", ".join(unusable[:_ENTRIES_NAMED]) + ", ..." * (len(unusable) > _ENTRIES_NAMED)
            problem = f"{len(unusable):,} of {len(self.entries):,} entries can match nothing as written"
            warnings.warn(f"{name}{problem}: {examples}", stacklevel=3)

    def _trimmed(self, pattern: list[str]) -> list[str]:
        """Without the edges that text need not show, as long as two words remain."""
        pattern = [word for word in pattern if self.kind_of[word] not in (kinds_.HYPHEN, kinds_.QUOTE)]
        while pattern and (pattern[-1] in SLOTS or self.kind_of[pattern[-1]] < kinds_.CONTENT):
            pattern.pop()
        while pattern and (
            (self.kind_of[pattern[0]] < kinds_.CONTENT) or (len(pattern) > 2 and self.kind_of[pattern[0]] in _LEADING)
        ):
            pattern.pop(0)
        return pattern

    def _forms(self, determiner: int) -> dict[tuple[int, ...], int]:
        """The entry of each skeleton, also without a final preposition, which only opens a complement.

        Unless `determiner` is -1, it stands for each inner article and possessor.
        """
        skeleton, found = self._words.skeleton.current(), dict[tuple[int, ...], int]()
        lemma_of = {
            word: determiner
            if word == POSSESSOR or kind in DETERMINERS
            else skeleton[self.id_of[word]]
            if kind >= kinds_.CONTENT
            else -1
            for word, kind in self.kind_of.items()
        }
        for shortened in (False, True):
            for owner, pattern in zip(self.owners, self.patterns, strict=True):
                wanted = not shortened or (len(pattern) > 2 and self.kind_of[pattern[-1]] == kinds_.PREPOSITION)
                if wanted and kinds_.CONTENT in map(self.kind_of.get, pattern):
                    lemmas = tuple(
                        int(lemma_of[word]) for word in pattern[: len(pattern) - shortened] if lemma_of[word] >= 0
                    )
                    found.setdefault(lemmas, owner)
        return {lemmas: owner for lemmas, owner in found.items() if len(lemmas) > 1}

    def skeleton_of(self, pattern: list[str]) -> tuple[int, ...]:
        ids = self._words.vocabulary.ids(pattern)
        lemmas = self._words.skeleton.current()[ids]
        return tuple(lemmas[(lemmas >= 0) & (self._words.kinds.current()[ids] >= kinds_.CONTENT)].tolist())

    @cached_property
    def skeletons(self) -> dict[tuple[int, ...], int]:
        return self._forms(-1)

    @cached_property
    def hashes(self) -> tuple[Array, Array, Array]:
        """Sorted hashes: of the skeletons, of their parts of two words or more, and of skeletons with determiners."""
        parts = {
            s[a:b]
            for s in self.skeletons
            for a in range(len(s) - 1)
            for b in range(a + 2, min(len(s), a + 9) + 1)
            if b - a < len(s)
        }

        def hashed(sequences: list[tuple[int, ...]]) -> Array:
            flat = np.array([word for sequence in sequences for word in sequence], np.uint32)
            return np.sort(spans.hash_paths(flat, np.cumsum([0, *map(len, sequences)])))

        return hashed(list(self.skeletons)), hashed(list(parts)), hashed(list(self._forms(self._words.quote)))

    @cached_property
    def word_pairs(self) -> Array:
        """Sorted keys, `a << 32 | b`, of the content lemmas that share an entry, each also with itself."""
        pairs = {
            a << 32 | b
            for a, skeletons in self._by_word.items()
            for skeleton in skeletons
            for b in skeleton
            if b in self._by_word
        }
        return np.array(sorted(pairs), np.int64)

    @cached_property
    def _by_word(self) -> dict[int, list[tuple[int, ...]]]:
        kinds, index = self._words.kinds.current(), defaultdict(list)
        for skeleton in self.skeletons:
            for word in {word for word in skeleton if kinds[word] <= kinds_.ABBREVIATION}:
                index[word].append(skeleton)
        return index

    @cached_property
    def _spellings(self) -> dict[str, int]:
        return {"".join(pattern): owner for owner, pattern in zip(self.owners, self.patterns, strict=True)}

    def nearest(self, pattern: list[str]) -> tuple[str, str]:
        """Whether it is "known", a "variant" or "new", and the entry that shares most with it, if any does."""
        skeleton = self.skeleton_of(pattern)
        # Spellings cover what skeletons cannot: "apple cart" for "applecart", and entries of function words alone.
        owner = self.skeletons.get(skeleton, self._spellings.get("".join(word for word in pattern if word != "-")))
        if owner is not None:
            return "known", self.entries[owner]
        kinds, own = self._words.kinds.current(), set(skeleton)

        def weight(words: set[int]) -> float:
            return sum(1.0 if kinds[word] <= kinds_.ABBREVIATION else 0.5 for word in words)

        def likeness(other: tuple[int, ...]) -> tuple[float, int]:
            return 2 * weight(own & set(other)) / (weight(own) + weight(set(other))), -self.skeletons[other]

        best = max({other for word in own for other in self._by_word.get(word, ())}, key=likeness, default=None)
        if best is None:
            return "new", ""
        # One content word and a preposition in common are chance, unless a word was swapped, added or dropped.
        shared = [word for word in own & set(best) if kinds[word] <= kinds_.ABBREVIATION]
        is_swap = len(best) == len(skeleton) > 2 and sum(map(ne, best, skeleton)) == 1
        shorter, longer = sorted((best, skeleton), key=len)
        is_end = len(shorter) > 1 and shorter in (longer[: len(shorter)], longer[-len(shorter) :])
        is_variant = likeness(best)[0] >= 0.6 and (len(shared) > 1 or is_swap or is_end)
        return "variant" if is_variant else "new", self.entries[self.skeletons[best]]
