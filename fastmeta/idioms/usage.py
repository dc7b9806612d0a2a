"""How mined idioms are used in the whole corpus, with a marker or without."""

from collections import Counter
from dataclasses import dataclass, field

from ..corpus.blocks import Block
from ..corpus.folding import fold_word
from ..corpus.reader import Corpus
from ..corpus.running import run_job
from ..corpus.shards import Part
from .matching import Matcher, MatchingJob
from .words import Words

_COUNTED_VARIANTS = 100


@dataclass
class Usage:
    total: int = 0
    quoted: int = 0
    documents: int = 0
    latest_document: int = -1
    variants: Counter[str] = field(default_factory=Counter)


class _Uses(MatchingJob):
    task = "Counting idioms"

    def __call__(self, block: Block) -> Part:
        found = self.matcher.find(block)
        plain, documents = found.markers < 0, block.documents(block.starts[found.firsts])
        forms = zip(found.patterns[plain].tolist(), block.texts(found.firsts[plain], found.lasts[plain]), strict=True)
        return {
            "documents": list(Counter(zip(found.patterns.tolist(), documents.tolist(), strict=True)).items()),
            "forms": list(Counter(forms).items()),
            "quoted": found.patterns[found.quoted].tolist(),
        }


def count_usage(
    corpus: Corpus, words: Words, patterns: list[list[str]], exact: bool, threads: int | None
) -> list[Usage]:
    unhyphenated = [[word for word in pattern if word != "-"] for pattern in patterns]
    matcher = Matcher(words, unhyphenated, loose=True, view="spellings" if exact else "lemmas_but_articles")
    usages = [Usage() for _ in patterns]
    for part in run_job(_Uses(matcher), corpus, threads):
        for (pattern, document), size in part["documents"]:
            usage = usages[pattern]
            usage.total, usage.documents = usage.total + size, usage.documents + (document != usage.latest_document)
            usage.latest_document = document
        for (pattern, form), size in part["forms"]:
            variants, folded = usages[pattern].variants, " ".join(fold_word(form).split())
            if len(variants) < _COUNTED_VARIANTS or folded in variants:
                variants[folded] += size
        for pattern in part["quoted"]:
            usages[pattern].quoted += 1
    return [usages[pattern] for pattern in matcher.representatives]
