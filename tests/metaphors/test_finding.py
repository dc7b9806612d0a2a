"""`find` in context: its rows, their names, and the options that keep to some of them."""

import csv
from pathlib import Path

import pytest

from fastmeta import FastmetaError, find_metaphors, list_domains
from fastmeta.demo import TEXT
from fastmeta.metaphors.detection.network import english_detector
from fastmeta.metaphors.naming.lexicon import WORD_CLASSES, listed_senses, plain_words, source_names

with Path(__file__).with_name("sentences.tsv").open(encoding="utf-8") as file:
    CASES = list(csv.DictReader(file, delimiter="\t"))
TEXTS = [case["sentence"] for case in CASES] + TEXT.read_text("utf-8").splitlines()
# What the shipped detector gets wrong. One that gets a case right fails here until the case is taken off this list.
STILL_WRONG = {
    "The refugee flood shows no sign of ending.": "scores too low",
    "They are flooding in from every side.": "scores too low",
    "We build co-operation slowly.": "scores too low",
    "She tossed aside every objection.": "scores too low",
    "Inflation is nibbling our pensions.": "the object is taken for the target",
    "They climbed a flight of steps.": "a literal use is found",
}


def word_of(row):
    return row["sentence"][row["predicate_start"] : row["predicate_end"]]


def by_word(text, **options):
    return {word_of(row): row for row in find_metaphors([{"text": text}], **options)}


@pytest.fixture(scope="module")
def found():
    return list(find_metaphors(TEXTS))


@pytest.mark.parametrize("line", range(len(CASES)), ids=[case["sentence"] for case in CASES])
def test_each_case_gets_its_source_and_target(line, found, request):
    if CASES[line]["sentence"] in STILL_WRONG:
        request.applymarker(pytest.mark.xfail(strict=True, reason=STILL_WRONG[CASES[line]["sentence"]]))
    case, rows = CASES[line], [row for row in found if row["line"] == line + 1]
    if case["word"]:
        assert (case["word"], case["source"], case["target"].upper()) in [
            (word_of(row), row["source"], row["target"]) for row in rows
        ]
    else:
        assert not rows


def test_a_row_says_all_that_is_known():
    text = "Well. “Żal”: the news has fuelled resentment."
    row = by_word(text)["fuelled"]
    names = "mapping", "frame", "topic", "listed", "noun", "relation", "predicate", "expression"
    expected = "RESENTMENT is FIRE", "feeding", "EMOTION", True, "resentment", "obj", "fuel", "fuelled resentment"
    assert tuple(map(row.get, names)) == expected and text[row["offset"] :] == row["sentence"]
    assert row["sentence"][row["noun_start"] : row["noun_end"]] == "resentment"
    assert "fire" in row["evidence"] and "increase" in row["literal"]


def test_a_pronoun_is_no_target():
    row = by_word("They are flooding in from every side.", min_score=0)["flooding"]
    assert (row["mapping"], row["target"], row["noun"], row["relation"], row["topic"]) == ("? is WATER", "", "", "", "")
    assert row["noun_start"] == row["noun_end"]


@pytest.mark.parametrize(
    ("text", "word", "target"),
    [
        ("It has crippled the United States.", "crippled", "UNITED STATES"),
        ("We must combat global warming.", "combat", "GLOBAL WARMING"),
        ("We must combat <b>climate</b>\nchange, they said.", "combat", "CLIMATE CHANGE"),
        ("They gutted the health care law.", "gutted", "HEALTH CARE LAW"),
        ("A flood of illegal immigrants arrived.", "flood", "IMMIGRANT"),
        ("They are the economy's engine.", "engine", "ECONOMY"),
        ("They feared an economic collapse.", "collapse", "ECONOMY"),
        ("It has poisoned our politics.", "poisoned", "POLITICS"),
    ],
)
def test_targets_are_whole(text, word, target):
    assert by_word(text)[word]["target"] == target


@pytest.mark.xfail(strict=True, reason="an abstract subject is taken for the target")
def test_the_object_of_a_blow_is_its_target():
    assert by_word("The scandal has crippled the United States.")["crippled"]["target"] == "UNITED STATES"


def test_phrases_and_context_choose_the_sense():
    assert by_word("They ironed their differences out.")["ironed"]["predicate"] == "iron out"
    assert by_word("They ironed their differences out.")["ironed"]["expression"] == "ironed their differences out"
    assert list(by_word("A tidal wave of debt is coming.")) == ["tidal wave"]
    assert by_word("The church plays a role in politics.")["plays"]["source"] == "ART"
    assert by_word("Congress is playing games with the budget.")["playing"]["source"] == "GAME"


def test_a_word_that_is_not_listed_takes_a_neighbour_s_source(monkeypatch):
    senses = [sense for sense in listed_senses() if sense.word not in ("plummet", "plummeting")]
    monkeypatch.setattr("fastmeta.metaphors.naming.sources.listed_senses", lambda: senses)
    row = by_word("Prices plummeted last year.")["plummeted"]
    assert (row["source"], row["listed"], row["predicate"], row["literal"]) == ("HEIGHT", False, "plummet", [])


@pytest.mark.parametrize(
    ("options", "is_wanted"),
    [
        ({"source": "Water"}, lambda row: row["source"] == "WATER"),
        ({"source": "flames, war"}, lambda row: row["source"] in ("FIRE", "WAR")),
        ({"source": "battle"}, lambda row: row["frame"] == "battle"),
        ({"target": ["terrorism", "Immigrants"]}, lambda row: row["target"] in ("TERRORISM", "IMMIGRANT")),
        ({"target": "change"}, lambda row: row["target"].endswith("CHANGE")),
        ({"target": "aids", "source": "war"}, lambda row: row["mapping"] == "AIDS is WAR"),
        ({"topic": "migration"}, lambda row: row["topic"] == "MIGRATION"),
        ({"min_score": 0.9}, lambda row: row["score"] >= 0.9),
    ],
)
def test_options_only_filter(options, is_wanted, found):
    assert [] != list(find_metaphors(TEXTS, **options)) == list(filter(is_wanted, found))


def test_a_score_of_0_shows_every_candidate(found):
    everything = list(find_metaphors(TEXTS, min_score=0))
    assert [row for row in everything if row["score"] >= 0.5] == found
    assert "flooded" in by_word("The river flooded the village.", min_score=0)
    assert len({row["id"] for row in everything}) == len(everything)


def test_the_user_s_domains_are_strict():
    texts = ["We build peace.", "It is the road to peace.", "It is the path to ruin.", "The cuts fuelled resentment."]

    def mappings(domains, **options):
        return [row["mapping"] for row in find_metaphors(texts, domains=domains, **options)]

    assert mappings({"Journey": ["roads", "step"]}) == ["PEACE is JOURNEY"]
    assert mappings({"Journey": ["road"], "End": ["ruin"]}, source="journey") == ["PEACE is JOURNEY"]
    assert "ANGER is HEAT" in mappings({"Heat": "fire, fuel", "Anger": ["resentment", "rage"]})
    assert mappings({"Calm": ["peace"], "Heat": ["fuel"]}, target="calm") == ["CALM is BUILDING", "CALM is JOURNEY"]


def test_unknown_names_are_refused():
    with pytest.warns(UserWarning, match="did you mean 'economy'"):
        find_metaphors(TEXTS, target="econmy")
    with pytest.raises(FastmetaError, match=r"'firre' is no source domain.*did you mean 'fire'"):
        find_metaphors(TEXTS, source="firre")
    with pytest.raises(FastmetaError, match="no topic IMMIGRATION; did you mean MIGRATION"):
        find_metaphors(TEXTS, topic="immigration")


def test_chunks_threads_and_neighbours_change_nothing(tmp_path, request):
    (path := tmp_path / "text.txt").write_text("\n".join(TEXTS * 3) + "\n", "utf-8")
    whole = list(find_metaphors(path, threads=1))
    request.getfixturevalue("small_chunks")
    assert list(find_metaphors(path, threads=3)) == whole


def test_the_lexicon_is_well_formed():
    senses = listed_senses()
    assert source_names() == english_detector().sources and len(source_names()) == 44
    assert len({(sense.source, sense.word, sense.word_class) for sense in senses}) == len(senses)
    assert all(all(sense) and sense.word_class in WORD_CLASSES and sense.word.islower() for sense in senses)
    assert not plain_words() & {(sense.word, sense.word_class) for sense in senses}


def test_domains_are_shown(cli):
    overview = list_domains()
    assert [row["name"] for row in overview[:44]] == source_names() and overview[-1]["kind"] == "topic"
    assert {row["source"] for row in list_domains("current")} == {"WATER"}
    assert {row["source"] for row in list_domains("charge")} > {"WAR"}
    assert {"topic": "MIGRATION", "word": "refugee"} in list_domains("Migration")
    assert "WATER\tflood\tflood\tverb\toverwhelm" in cli("metaphors", "domains", "water")
    assert "WAR\twar" not in cli("metaphors", "domains", "money", "--topic")


@pytest.mark.parametrize(
    "content",
    [
        "Heat: fuel, ignite\nAnger: resentment\n",
        "\ufeff# Mine\r\n1. Heat: to fuel; to ignite\r\n2. Anger: resentment\r\n",
        "Heat\tfuel\tignite\nAnger\tresentment\n",
        "Domain;Word\nHeat;fuel\nAnger;resentment\n",
    ],
)
def test_domain_files_as_people_keep_them(content, tmp_path):
    (path := tmp_path / "domains.txt").write_text(content, "utf-8", newline="")
    assert by_word("It fuelled resentment.", domains=path)["fuelled"]["mapping"] == "ANGER is HEAT"


def test_a_generator_is_not_summed_up_in_part():
    findings = find_metaphors(iter(TEXTS))
    next(iter(findings))
    with pytest.raises(FastmetaError, match="read only once"):
        findings.summary()
