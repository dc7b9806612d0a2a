"""A pattern matches every form of its words, and no other word."""

from pathlib import Path

import pytest

import fastmeta
from fastmeta import find_idioms, search

CASES = Path(__file__).parent / "cases"
GERMAN = CASES / "de.toml"


def matches(pattern, text, **options):
    return [row["match"] for row in search(pattern, text if isinstance(text, Path) else [{"text": text}], **options)]


@pytest.mark.parametrize("name", ["inflections", "contractions"])
def test_each_entry_is_found_on_its_line(name):
    entries = (CASES / f"{name}.lex").read_text().splitlines()
    rows = find_idioms(CASES / f"{name}.txt", CASES / f"{name}.lex")
    assert [(row["line"], row["idiom"]) for row in rows] == list(enumerate(entries, 1))


def test_regular_forms():
    forms = ["growing", "writing", "singing", "fixed", "developed", "Wives", "roses", "Americans"]
    lemmas = ["grow", "write", "sing", "fix", "develop", "wife", "rose", "American"]
    assert [matches(lemma, CASES / "forms.txt") for lemma in lemmas] == [[form] for form in forms]


@pytest.mark.parametrize(
    ("pattern", "forms", "others"),
    [
        ("life", "life lives", "live lived"),
        ("live", "live lives lived living", "life"),
        ("leaf", "leaf leaves", "left leave"),
        ("rise", "rose risen rising", "roses"),
        ("find", "found finds", "founded"),
        ("hop", "hopped hopping", "hoped hoping"),
        ("unit", "units", "united"),
        ("new", "new", "news"),
        ("us", "us", "uses"),
        ("even", "even", "evening"),
        ("bit", "bit bits", "bite"),
        ("grew", "grow grown growing", "growth"),
        ("doomscroll", "doomscrolls doomscrolled doomscrolling", "scroll"),
    ],
)
def test_a_form_matches_any_lemma_that_it_can_have(pattern, forms, others):
    assert matches(pattern, f"{others} {forms}") == forms.split()


def test_entries_that_differ_in_inflection_match_once():
    rows = find_idioms(["They left out a word, and leave out more."], ["left out", "leave out"])
    assert [row["match"] for row in rows] == ["left out", "leave out"]


@pytest.mark.parametrize(
    ("pattern", "text", "expected"),
    [
        ("be happy", "I'm happy and they won't go.", ["'m happy"]),
        ("will not", "I'm happy and they won't go.", ["won't"]),
        ("can't go", "I cannot go, can not go, can’t go.", ["cannot go", "can not go", "can’t go"]),
        ("cannot go", "I cannot go, can not go, can't go.", ["cannot go", "can not go", "can't go"]),
        ("not go", "We cannot, cannot go.", ["cannot go"]),
        ("can", "It was ca. 1900 in CA, but I can't say.", ["ca"]),
        ("be", "John's dog and the cat's tail.", []),
        ("have be", "It's been long, and it's a pity.", ["'s been"]),
        ("it's", "It is so, it's been so, it's so.", ["It is", "it's", "it's"]),
        ("let us", "Let's go.", ["Let's"]),
        ("the coast is clear", "The coast's clear.", ["The coast's clear"]),
        ("I'd say", "I would say, I have said, I'd say.", ["I would say", "I'd say"]),
        ("Pandora's box", "Pandora's box.", ["Pandora's box"]),
    ],
)
def test_contractions_match_their_full_forms(pattern, text, expected):
    assert matches(pattern, text) == expected


def test_exact_keeps_contractions_apart():
    assert matches("do not", "I don't, I do not.", exact=True) == ["do not"]


def test_added_words_move_no_match(tmp_path, small_chunks):
    (tmp_path / "a.txt").write_text("I cannot say, and you cannot hold a proverbial candle to it.\n" * 300)
    rows = list(find_idioms(tmp_path, ["can't hold a candle to"]))
    assert [row["line"] for row in rows] == list(range(1, 301))
    assert {(row["match"], row["marker"]) for row in rows} == {("cannot hold a proverbial candle to", "proverbial")}


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [("Haus", "Häuser Haus"), ("Straße", "Straßen Straße"), ("groß", "großen große"), ("Nadel", "Nadeln"),
     ("essen", "aßen"), ("wissen", "weiß"), ("suchen", "sucht")],
)  # fmt: skip
def test_german(pattern, expected):
    assert matches(pattern, CASES / "german.txt", lang=GERMAN) == expected.split()


def test_a_capital_tells_a_german_noun_from_a_verb(tmp_path):
    text = "Er sucht die Häuser. Die Sucht hauste im Haus."
    assert matches("suchen", text, lang=GERMAN) == ["sucht"]
    assert matches("Haus", text, lang=GERMAN) == ["Häuser", "Haus"]
    assert matches("Haus", text.lower(), lang=GERMAN) == ["häuser", "haus"]
    index = fastmeta.count_ngrams([text], tmp_path / "index", lemmas="de")
    assert index.lookup(["Haus", "Häuser", "hausen", "Sucht", "suchen", "er sucht"]) == [2, 2, 1, 1, 1, 1]


def test_a_german_compound_inflects_as_its_head():
    assert matches("Pionierbaumhaus", "In den Pionierbaumhäusern.", lang=GERMAN) == ["Pionierbaumhäusern"]


def test_polish_forms_of_two_words():
    assert matches("sól", "Szczypta soli.", lang="pl") == matches("solić", "On soli.", lang="pl") == ["soli"]
    assert matches("mieć", "Ma i mamy.", lang="pl") == ["Ma", "mamy"]
    assert matches("Polska", "W Polsce.", lang="pl") == ["Polsce"]


def test_a_language_file_can_still_mend_lemmas(tmp_path):
    (tmp_path / "own.toml").write_text(
        'lemmas = "en"\nmarkers = []\nlemma_endings = { ing = ["ed"] }\n[lemma_overrides]\nkine = "cow"\nwon = "won"\n'
    )
    text, lang = "The kine won a painting.", tmp_path / "own.toml"
    assert [matches(word, text, lang=lang) for word in ("cow", "win", "paint")] == [["kine"], [], ["painting"]]


@pytest.mark.filterwarnings("ignore:.*without spaces")
def test_other_scripts():
    scripts = Path(__file__).parents[1] / "corpus" / "cases" / "scripts.txt"
    assert (matches("istanbul", scripts), matches("il", scripts)) == (["İstanbul"], ["il"])
    assert matches("anno", "Dell'anno, jusqu’à l'anno.") == ["anno", "anno"]
    assert matches("ran", "The Qu'ran.") == []
