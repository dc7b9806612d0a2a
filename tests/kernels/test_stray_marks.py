"""Markup and broken words in running text: the kernels against plain versions, and what a user then finds."""

import random
import re

import numpy as np
import pytest

import fastmeta
from fastmeta.corpus.blocks import split_words, tokenize_texts
from fastmeta.corpus.folding import character_classes
from fastmeta.corpus.stray_markup import Rewrite
from fastmeta.corpus.vocabulary import Vocabulary, pack_strings
from fastmeta.kernels import stray_marks
from fastmeta.support.line_blocks import padded

MARK = re.compile(
    r"(?P<entity>&#?[a-z0-9]+;?)|(?P<tag></?[a-z][a-z0-9]*(?:[ /]*|\s[^<>]*=[^<>]*)>)|(?P<run>_+|\*+)"
    r"|(?P<word>[^\W_]+[-\xad] *\n *[^\W\d_][^\W_]*)"
)


def marks_in(text):
    found, waiting = [], {}
    for mark in MARK.finditer(text):
        if mark.lastgroup != "run":
            found.append(mark.span())
        elif len(mark[0]) <= 3:
            left, right, sign = f" {text}"[mark.start()], f"{text} "[mark.end()], mark[0][0]
            opens, closes = not (left.isalnum() or right.isspace()), not (right.isalnum() or left.isspace())
            if closes and sign in waiting:
                found += waiting.pop(sign), mark.span()
            elif opens:
                waiting[sign] = mark.span()
    return [[len(text[:edge].encode()) for edge in span] for span in sorted(found)]


def test_marks_match_the_oracle():
    chance = random.Random(0)
    parts = ["a", " ż", " ", ".", "_", "*", "&amp;", "&#39;", "& ", "<b>", "</b>", "<br />", '<a x="1">', "< ", ">"]
    parts += [" <b and c>", " gov-\nern ", " ż\xad \n o ", " - "]
    for _ in range(500):
        text = "".join(chance.choices(parts, k=chance.randrange(150)))[:250]
        found = stray_marks.find_marks(padded(text.encode()), character_classes(), True)
        assert found[:, :2].tolist() == marks_in(text)


def test_offsets_are_taken_back_through_a_rewrite():
    chance = random.Random(0)
    for _ in range(300):
        pieces = [(chance.choice(["ab", "c"]), chance.choice([None, None, "", "xyz"])) for _ in range(12)]
        old, wanted, sources, at = [], "", [], 0
        for piece, new in pieces:
            old += [[at, at + len(piece)]] * (new is not None)
            wanted += piece if new is None else new
            sources += [(at + k, at + k + 1) for k in range(len(piece))] if new is None else [old[-1]] * len(new)
            at += len(piece)
        source, *ranges = pack_strings([new for _, new in pieces if new is not None])
        text, edits = padded("".join(piece for piece, _ in pieces).encode()), np.array(old, np.int32).reshape(-1, 2)
        text, moved = stray_marks.rewrite(text, edits, source, np.stack(ranges, 1), np.empty(200, np.uint8))
        assert text.tobytes() == padded(wanted.encode()).tobytes()
        edges = np.array(sorted(chance.sample(range(len(wanted) + 1), min(6, len(wanted)))), np.int32)
        starts, ends = edges[:-1].copy(), edges[1:].copy()
        expected = [(sources[start][0], sources[end - 1][1]) for start, end in zip(starts, ends, strict=True)]
        stray_marks.restore_tokens(starts, ends, edits, moved)
        assert list(zip(starts, ends, strict=True)) == expected


def test_an_offset_moves_with_the_edits_before_it():
    rewrite = Rewrite(np.array([[2, 6], [8, 9]]), np.array([[2, 3], [5, 5]]))
    assert rewrite.moved(np.array([1, 2, 5, 6, 7, 9])).tolist() == [1, 2, 2, 3, 4, 5]


@pytest.mark.parametrize(
    ("written", "plain"),
    [
        ("didn&#39;t, didn&rsquo;t, caf&eacute; &#x17C;", "didn't, didn't, café ż"),
        ("a&nbsp;b&nbsp c &amp;quot;d&amp;quot; &lt;b&gt;e&lt;/b&gt;", 'a b c "d" e'),
        ('<B>a</B>s <a href="/x?a_b=*">b</a> <x id="1">c</x>', "as b c"),
        ("_a_ __b c__ *d*, **_e_** _f._", "a b c d, e f."),
        (
            "gov-\nernment re-  \r\n form GOV-\nERNMENT in-\ncom-\nprehensible",
            "government reform government incomprehensible",
        ),
        ("well-\nknown long-\nterm anti-\nBrexit 1990-\n1995", "well-known long-term anti-Brexit 1990-1995"),
        ("Kaczyń-\nski well\xad\nknown", "Kaczyński wellknown"),
    ],
)
def test_markup_gives_the_tokens_of_plain_text(written, plain):
    assert split_words([written]) == split_words([plain])


@pytest.mark.parametrize(
    "text", ["snake_case_name _ a _ ____ _b", "2*3*4 f**k * a *", "a <b and c> d <unk> x<y", "AT&T; R&D ?a=1&copy=2"]
)
def test_what_only_looks_like_markup_is_kept(text):
    vocabulary = Vocabulary(edition=1)
    assert split_words([text])[0] == vocabulary.words(tokenize_texts([text], vocabulary)[0].ids[1:-1])


def test_a_word_is_mended_by_the_dictionary_of_its_language():
    assert [row["match"] for row in fastmeta.search("domu", ["Idę do do-\nmu."], lang="pl")] == ["do-\nmu"]


def test_places_point_into_the_text_as_given(tmp_path, small_chunks):
    lines = [f"Żółw&#39;s {n} <i>was</i> the <b>last</b>&nbsp;_straw_. <p>Then more." for n in range(200)]
    (tmp_path / "a.txt").write_text("\n".join(lines), "utf-8")
    rows = list(fastmeta.find_idioms(tmp_path, ["last straw"]))
    assert [row["line"] for row in rows] == list(range(1, 201))
    for row in rows:
        assert lines[row["line"] - 1][row["offset"] :][row["start"] : row["end"]] == "last</b>&nbsp;_straw"


def test_an_index_cuts_a_query_as_it_cut_its_corpus(tmp_path):
    assert fastmeta.count_ngrams(["Q&amp;A"], tmp_path / "new").lookup(["Q&amp;A", "Q&A"]) == [1, 1]
    older = fastmeta.count_ngrams(["Q & amp ; A"], tmp_path / "old")
    del older.facts["edition"]
    assert older["Q&amp;A"] == 1
