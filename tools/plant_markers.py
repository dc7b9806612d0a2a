"""Makes training snippets by putting markers into MAGPIE's sentences, at an idiom or away from it."""

import json
import random
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from fastmeta.support.text_files import read_lines

DETERMINERS = {"a", "an", "the", "my", "your", "his", "her", "its", "our", "their"}
MOST_OF_AN_IDIOM = 24
Planted = tuple[str, list[list[int]]]


def _plant(tokens: list[str], idiom: set[int], place: int, marker: str, quoted_until: int | None) -> Planted:
    text, spans = "", []
    for at, token in enumerate([*tokens, ""]):
        if at == place:
            text += marker + (" " if quoted_until is None else ' "')
        if at in idiom:
            spans.append([len(text), len(text) + len(token)])
        text += token + ('" ' if at == quoted_until else " ")
    return text, spans


def _at_idiom(tokens: list[str], idiom: set[int], chance: random.Random) -> Iterator[Planted]:
    first, last = min(idiom), max(idiom)
    places = [at + 1 for at in range(max(first - 1, 0), last) if tokens[at].lower() in DETERMINERS]
    if places or chance.random() < 0.25:
        place = (places[0] if chance.random() < 0.8 else places[-1]) if places else chance.choice([first, last])
        yield _plant(tokens, idiom, place, "proverbial", last if chance.random() < 0.1 else None)
    if chance.random() < 0.2:
        yield _plant(tokens, idiom, first + (chance.random() < 0.15), "proverbially", None)
    if chance.random() < 0.2:
        yield _plant(tokens, idiom, chance.choice([first, last + 1, last + 1]), ", as they say ,", None)


def _elsewhere(tokens: list[str], idiom: set[int], chance: random.Random) -> Iterator[Planted]:
    far = [at for at in range(1, len(tokens)) if min(abs(at - other) for other in idiom) > 4]
    if (places := [at for at in far if tokens[at - 1].lower() in DETERMINERS]) and chance.random() < 0.7:
        place = chance.choice(places)
        yield _plant(
            tokens, set(), place, "proverbial", place + chance.randrange(2) if chance.random() < 0.06 else None
        )
    if far and chance.random() < 0.4:
        yield _plant(tokens, set(), chance.choice(far), chance.choice(["proverbially", ", as they say ,"]), None)


def planted_snippets(magpie: Path) -> list[Planted]:
    chance, taken, snippets = random.Random(0), Counter[str](), []
    records = [json.loads(line) for line in read_lines(magpie)]
    chance.shuffle(records)
    for record in records:
        span, tokens = record["spans"][0], record["tokens"]
        taken[span["idiom"]] += span["label"] == "figurative"
        if span["label"] == "figurative" and taken[span["idiom"]] <= MOST_OF_AN_IDIOM:
            # MAGPIE marks only content words.
            own = DETERMINERS | {"-", *span["idiom"].lower().split()}
            idiom = {
                at
                for at in range(min(span["idx"]), max(span["idx"]) + 1)
                if at in span["idx"] or tokens[at].lower() in own
            }
            snippets += [*_at_idiom(tokens, idiom, chance), *_elsewhere(tokens, idiom, chance)]
    return snippets
