"""Shows the source domains and the topics."""

from collections import Counter

from ...support.rows import Row
from ..model.saved import load_model
from .lexicon import listed_senses, senses_named, split_list, unknown_source
from .topics import Topics, topic_words

OVERVIEW_COLUMNS = ("kind", "name", "words", "parts")
_NOUNS_SHOWN = 8


def _overview() -> list[Row]:
    sizes, frames = (
        Counter(sense.source for sense in listed_senses()),
        dict.fromkeys(sense[:2] for sense in listed_senses()),
    )
    rows = [
        ("source", name, size, [frame for source, frame in frames if source == name]) for name, size in sizes.items()
    ]
    rows += [("topic", name, len(nouns), nouns[:_NOUNS_SHOWN]) for name, nouns in topic_words().items()]
    return [dict(zip(OVERVIEW_COLUMNS, row, strict=True)) for row in rows]


def list_domains(name: str | None = None, *, topic: bool = False) -> list[Row]:
    """The source domains and the topics; or, given a name, the words of that domain or frame, or that word's senses.

    topic: list the nouns of the topic of this name, as is done anyway if no source has it.
    """
    if name is None:
        return _overview()
    model = load_model()
    kind, senses = senses_named(model.base_forms(name))
    if topic or (kind != "source" and name.upper() in topic_words()):
        return [{"topic": name.upper(), "word": noun} for noun in Topics(model).nouns_of(name)]
    if not senses:
        raise unknown_source(name)
    rows = [sense._asdict() | {"literal": split_list(sense.literal)} for sense in senses]
    return [{column.removeprefix("word_"): value for column, value in row.items()} for row in rows]
