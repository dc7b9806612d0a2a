"""The judgement of line breaks against a plain version of it, and against text whose paragraphs are known."""

import random
import re
import textwrap
from itertools import accumulate
from types import SimpleNamespace

import numpy as np
import oracles
import pytest

from fastmeta import Corpus
from fastmeta.corpus.folding import character_classes
from fastmeta.corpus.vocabulary import Vocabulary
from fastmeta.demo import TEXT
from fastmeta.kernels import line_shapes, text_places
from fastmeta.kernels.tokenize import ALWAYS, NEVER
from fastmeta.support.line_blocks import padded

PARAGRAPHS = [line for line in TEXT.read_text("utf-8").splitlines() if line]
SENTENCES = [sentence for paragraph in PARAGRAPHS for sentence in re.split(r"(?<=[a-z]{3}\.) ", paragraph)]


def measured(text):
    raw = oracles.lines(text)
    for before, line, after, end in zip(["", *raw], raw, [*raw[1:], ""], accumulate(map(len, raw)), strict=False):
        if shown := line.rstrip():
            inner = re.findall(r"(?<=[a-zó]{3})\.  ?([^\W\d])", shown)
            starts = inner + [shown.strip()[0]] * (not before.strip() or before.rstrip()[-1] in ".?")
            yield SimpleNamespace(
                end=len(text[:end].rstrip("\r\n").encode()),
                width=len(shown),
                reach=len(shown) + (1 + len(after.split()[0]) if after.strip() else 0),
                is_last=not after.strip(),
                is_open=bool(after.strip()) and shown[-1] not in ".?",
                is_stopped=bool(re.search(r"[a-zó]{3}\.$", shown)),
                is_indented=after.startswith(" ") and not line.startswith(" "),
                follower=after.strip()[:1],
                has_stop=bool(inner),
                votes=sum(3 * start.isupper() - 2 * start.islower() for start in starts),
            )


def judged(text):
    lines = list(measured(text))
    for at, line in enumerate(lines):
        near = lines[max(at - 8, 0) : at + 9]
        is_cased = sum(each.votes for each in near) > 0
        if line.is_last or (is_cased and line.is_open and line.follower.islower()):
            continue
        least, most = int(line.width * 0.9), int(line.reach * 1.1)
        misfits = sum(each.width > most or (each.is_open and each.reach < least) for each in near)
        filled = [each for each in near if each.is_open and each.width <= most and each.reach >= least]
        cuts = sum(each.has_stop + (is_cased and each.follower.islower()) for each in filled)
        is_even = sum(not each.follower.isupper() for each in filled) >= 3 + 4 * misfits
        widest = max((each.width for each in filled), default=0)
        has_room = line.is_stopped and line.reach <= widest < min(each.reach for each in filled)
        may_be = line.reach >= 20 and line.width <= 160 and not has_room and (line.is_open or not line.is_indented)
        if may_be and (min(cuts, len(filled)) > misfits or (is_even and not is_cased and line.reach >= 38)):
            yield line.end, NEVER
        elif line.is_open and not is_cased:
            yield line.end, ALWAYS


def test_line_breaks_match_the_oracle():
    chance = random.Random(0)
    words = ["the", "straw", "incomprehensibly", "Mr.", "Hale", "fell.", "why?", "a", "Łatka", "mów", "12"]
    for _ in range(200):
        width, end = chance.choice([15, 30, 60, 200]), chance.choice(["\n", "\r\n", "\r"])
        parts = (" ".join(chance.choices(words, k=chance.randrange(60))) for _ in range(5))
        text = "".join(
            textwrap.fill(part, width, initial_indent=chance.choice(["", "  "])) + chance.choice(["\n", "\n\n"])
            for part in parts
        )
        text = chance.choice([text, text.lower()]).replace("\n", end)
        found = line_shapes.judge_line_breaks(padded(text.encode()), character_classes(), np.zeros(1, np.int64))
        assert list(zip(*found, strict=True)) == list(judged(text))


def test_lines_and_characters_are_counted_in_long_stretches():
    chance = random.Random(0)
    for _ in range(100):
        text = "".join(chance.choices(["a", "ż", "😀", "\n", "\r", "\r\n"], k=chance.randrange(99)))
        content, edges = text.encode(), np.array([0, len(text.encode())])
        assert text_places.count_line_ends(np.frombuffer(content, np.uint8)) == len(re.findall("\r\n?|\n", text))
        assert text_places.character_counts(padded(content), edges[:1], edges[1:]) == len(text)


def words_of(source):
    vocabulary = Vocabulary()
    return vocabulary.words(np.concatenate(list(Corpus(source).map(lambda b: b.own_ids.copy(), vocabulary, 1, ""))))


@pytest.mark.parametrize("width", [40, 72, 100])
@pytest.mark.parametrize("case", [str, str.lower])
def test_wrapped_text_gives_the_tokens_of_clean_text(width, case, tmp_path):
    wrapped = "\n\n".join(textwrap.fill(paragraph, width, break_on_hyphens=False) for paragraph in PARAGRAPHS)
    (tmp_path / "a.txt").write_text(case(wrapped), "utf-8")
    assert words_of(tmp_path) == words_of(PARAGRAPHS)


@pytest.mark.parametrize("case", [str.lower, str.capitalize])
def test_a_sentence_a_line_stays_apart_without_punctuation(case):
    lines = [case(re.sub(r"[^\w ]", "", sentence)) for sentence in SENTENCES]
    assert words_of(["\n".join(lines)]) == words_of(lines)


def test_a_record_is_judged_without_its_neighbours():
    wrapped, short = textwrap.fill(" ".join(PARAGRAPHS), 30), "A headline of thirty letters\nAnother one"
    assert words_of([wrapped, short]) == words_of([wrapped]) + words_of([short])
