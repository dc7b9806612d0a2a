import json
import random

import oracles
import pytest

import fastmeta
from fastmeta import FastmetaError, delimit_idioms, find_idioms, mine_idioms, search
from fastmeta.demo import TEXT
from fastmeta.idioms.language import load_language
from fastmeta.idioms.lexicon import Lexicon, readings
from fastmeta.idioms.words import Words

FILLER = [f"Report {n} of the committee was sent to the town in the morning." for n in range(200)]
MARKED = [
    "For years they kicked the proverbial can down the road.",
    "Again he kicks the proverbial can down the road, sadly.",
    "We kick the can down the road.",
    'They call it "kicking the can down the road".',
    "Do not kick the can down the road again.",
]


@pytest.mark.parametrize("quotes_delim", [False, True])
def test_the_paper_method_matches_the_oracle(quotes_delim, tmp_path):
    sentences = oracles.zipf_sentences(0, 1500, 12)
    sentences += [['"', *words[:2], '"'] for words in sentences[:500]]
    lines, counts = list(map(" ".join, sentences)), oracles.ngrams(sentences, 16)
    cases = [(words[: len(words) // 2], words[len(words) // 2 :]) for words in sentences[:200]]
    snippets = [" ".join([*left, "proverbial", *right]) for left, right in cases]
    expected = [
        " ".join(oracles.grow_phrase(*case, counts, sum(map(len, sentences)), 0.07 * quotes_delim)) for case in cases
    ]
    for source in ({"corpus": lines}, {"index": fastmeta.count_ngrams(lines, tmp_path / "index", order=16).path}):
        assert [
            row["idiom"] for row in delimit_idioms(snippets, method="paper", quotes_delim=quotes_delim, **source)
        ] == expected
    assert sum(map(bool, expected)) > 40


@pytest.mark.parametrize("quoted", ['"in the soup"', 'in the "soup"', 'in the proverbial "soup"', None])
def test_each_quoted_form_identifies_an_idiom(quoted):
    corpus = [*FILLER, "We were in the soup and cold.", "They were in the soup and wet.", quoted or "nothing"]
    (row,) = delimit_idioms(["So, in the proverbial soup and so on"], corpus=corpus, method="paper", quotes_ident=True)
    assert row["idiom"] == ("in the soup" if quoted else "")


def test_spans_are_offsets_into_the_text_as_given():
    texts = [
        "“Żal”\r\nwas the Proverbial tip of the iceberg.",
        "",
        "No marker here.",
        "proverbial",
        "He finally threw in the (proverbial) towel.",
    ]
    rows = list(delimit_idioms(texts))
    assert [row["idiom"] for row in rows] == ["tip of the iceberg", "", "", "", "threw in the towel"]
    assert rows[0]["spans"] == [[26, 44]] and rows[4]["spans"] == [[11, 23], [37, 42]]


def test_a_second_marker_is_no_part_of_the_idiom():
    entries = mine_idioms(["They literally kicked the proverbial can down the road.", *MARKED[2:]])
    assert [entry["idiom"] for entry in entries] == ["kick the can down the road"]


def test_a_lexicon_finds_a_gapped_idiom():
    (row,) = delimit_idioms(["Then she threw him under the proverbial bus."], lexicon=["throw sb under the bus"])
    assert row["idiom"] == "threw under the bus"


def test_fuzzed_snippets_give_valid_spans():
    chance = random.Random(0)
    pieces = ['"', ",", ".", "-", "the", "him", "big", "cat", "of", "proverbial", "as they say", "'s", "\n\n", "("]
    texts = [" ".join(chance.choices(pieces, k=chance.randrange(25))) for _ in range(1500)]
    for method in ("ranker", "paper"):
        rows = list(delimit_idioms(texts, corpus=texts, method=method))
        assert all(0 <= start < end <= len(row["text"]) for row in rows for start, end in row["spans"])
        assert mine_idioms(texts, method=method, min_confidence=0)


def test_mining_groups_counts_and_cites(small_chunks):
    (entry,) = mine_idioms(iter(MARKED + FILLER), lexicon=["kick the can down the road"], threads=3)
    assert (entry["idiom"], entry["status"]) == ("kick the can down the road", "known")
    assert (entry["marked"], entry["quoted"], entry["total"], entry["documents"]) == (2, 1, 5, 5)
    assert {(example["line"], example["sentence"]) for example in entry["examples"]} == set(enumerate(MARKED[:2], 1))
    assert mine_idioms(MARKED + FILLER, lexicon=["kick the can"])[0]["status"] == "variant"
    assert mine_idioms(MARKED + FILLER, exclude=["kick the can down the road"]) == mine_idioms(FILLER) == []


def test_boilerplate_counts_once_as_evidence():
    once, often = (mine_idioms(MARKED[:1] * copies + MARKED[2:] + FILLER)[0] for copies in (1, 50))
    assert often["marked"] == 50 and often["confidence"] <= 0.7 > once["confidence"]


def test_polish_cases_share_one_citation_form():
    text = [
        "Był przysłowiowym oczkiem w głowie.",
        "To jej przysłowiowe oczko w głowie.",
        "Nie ma oczka w głowie.",
        "Ma oczko w głowie.",
    ]
    (entry,) = mine_idioms(text, lang="pl", lexicon=["oczko w głowie (kogoś)"])
    assert (entry["idiom"], entry["marked"], entry["total"]) == ("oczko w głowie", 2, 4)


def test_a_language_is_one_file_and_a_marker_one_option(tmp_path):
    (tmp_path / "de.toml").write_text(
        'markers = [{words = "sprichwörtlich*"}]\n[words]\narticle = "die der"\n', "utf-8"
    )
    corpus = ["Er sucht die Nadel im Heuhaufen.", "Wie eine Nadel im Heuhaufen!", "Es regnet heute."]
    for snippet, markers in (
        ("Die sprichwörtliche Nadel im Heuhaufen.", []),
        ("Die berühmte Nadel im Heuhaufen.", ["berühmte:0.3"]),
    ):
        (row,) = delimit_idioms([snippet], corpus=corpus, lang=tmp_path / "de.toml", markers=markers, method="paper")
        assert row["idiom"] == "Nadel im Heuhaufen"


def test_dictionary_notation():
    assert {" ".join(reading.split()) for reading in readings("(like) a bat/owl")} == {
        "like a bat",
        "like a owl",
        "a bat",
        "a owl",
    }
    lexicon = ["pull one's leg", "throw sb under the bus", "beat about/around the bush", "a (real) can of worms"]
    texts = {
        "You are pulling my leg.": "pulling my leg",
        "He pulled the old man's leg.": "pulled the old man's leg",
        "She threw her deputy under the proverbial bus.": "threw her deputy under the proverbial bus",
        "Stop beating around the damn bush.": "beating around the damn bush",
        "It is a real can of worms.": "real can of worms",
    }
    rows = list(find_idioms([*texts, "Pull. My leg hurts.", "He pulled a leg."], lexicon))
    assert [(row["sentence"], row["sentence"][row["start"] : row["end"]]) for row in rows] == list(texts.items())
    assert [row["marker"] for row in rows] == ["", "", "proverbial", "", ""]


def test_a_slot_beside_one_word_still_has_to_be_there():
    texts = ["They own it.", "It is her own.", "He could kick himself.", "We kick balls."]
    assert [row["match"] for row in find_idioms(texts, ["one's own", "kick oneself"])] == ["her own", "kick himself"]


@pytest.mark.parametrize("pattern", ["w1 w2", "w1 * w2", "w2 _ w1 * w3", "w3"])
def test_search_matches_the_oracle(pattern):
    sentences = oracles.zipf_sentences(3, 300, 6)
    expected = [
        " ".join(words[first : last + 1])
        for words in sentences
        for first, last in oracles.shortest_matches(pattern, words)
    ]
    lines = list(map(" ".join, sentences))
    assert [row["match"] for row in search(pattern, lines)] == expected
    assert len(list(search(pattern, lines, sample=3))) == 3


@pytest.mark.parametrize("pattern", ["", "*", "* leg", "pull*"])
def test_bad_patterns_are_refused(pattern):
    with pytest.raises(FastmetaError, match="pattern"):
        search(pattern, ["text"])


def test_counts_by_year_and_coverage():
    records = [{"text": text, "date": f"{2001 + n // 2}-05-01"} for n, text in enumerate(MARKED)]
    lexicon = ["kick the can down the road", "spill the beans"]
    rows = fastmeta.count_idioms(records, lexicon, by="year")
    assert [(row["year"], row["count"]) for row in rows] == [("2001", 2), ("2002", 2), ("2003", 1)] and rows[2][
        "per_million"
    ] == 111111.11
    shares = {row["marker"]: row["share_of_lexicon"] for row in fastmeta.idiom_coverage(records, lexicon)}
    assert {marker for marker, share in shares.items() if share == 0.5} == {
        "proverbial",
        "any marker",
        "quotation marks",
        "at all",
    }


def test_evaluation_counts_exact_matches(tmp_path):
    gold = [
        {"text": MARKED[0], "spans": [[15, 25], [37, 54]]},
        {"text": MARKED[1], "spans": [[30, 33]]},
        {"text": "None.", "spans": []},
    ]
    (tmp_path / "gold.jsonl").write_text("\n".join(map(json.dumps, gold)))
    rows = fastmeta.evaluate_idioms(tmp_path / "gold.jsonl", corpus=MARKED + FILLER)
    assert len(rows) == 5 and (rows[-1]["gold"], rows[-1]["correct"], rows[-1]["f"]) == (2, 1, 0.5)


def test_accuracy_on_shared_gold(shared):
    rows = fastmeta.evaluate_idioms(shared / "gold/idioms_en.jsonl", corpus=shared / "en")
    assert rows[0]["f"] >= 0.30 and rows[-1]["f"] >= 0.5


def test_a_short_lexicon_costs_no_other_idiom():
    alone, beside = (fastmeta.mine_idioms(TEXT, lexicon=lexicon) for lexicon in (None, ["spill the beans"]))
    assert [row["idiom"] for row in beside] == [row["idiom"] for row in alone] and len(alone) > 4


def test_any_article_gives_the_counts_of_mining():
    text = ["We are at a crossroads.", "We are at the crossroads."]
    counts = [len(list(find_idioms(text, ["at a crossroads"], any_article=loose))) for loose in (False, True)]
    assert counts == [1, 2]


@pytest.mark.parametrize(
    ("mined", "status"),
    [
        ("upset the apple cart", "known"),
        ("behind one's back", "known"),
        ("thirty pieces of silver", "new"),
        ("throw under the train", "variant"),
    ],
)
def test_what_a_dictionary_lacks(mined, status):
    words = Words(load_language("en"))
    known = Lexicon(["upset the applecart", "behind someone's back", "of a piece", "throw under the bus"], words)
    assert known.nearest(Lexicon([mined], words).patterns[0])[0] == status
