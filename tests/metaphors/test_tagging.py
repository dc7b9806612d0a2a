import re
from xml.etree import ElementTree

import pytest

from fastmeta import Corpus, FastmetaError, find_metaphors, tag_metaphors
from fastmeta.demo import TEXT

SENTENCE = "“Żal” <b>fuelled</b> resentment & we took a decision in May."
TREEBANK = """# sent_id = a
# text = Cuts fuelled resentment.
1	Cuts	cut	NOUN	NNS	_	2	nsubj	_	_
2	fuelled	fuel	VERB	VBD	Tense=Past	0	root	_	Note=kept
3	resentment	resentment	NOUN	NN	_	2	obj	_	SpaceAfter=No
4	.	.	PUNCT	.	_	2	punct	_	_

"""


def test_words_have_their_own_places_and_plain_ones_no_source():
    rows = {row["word"]: row for row in tag_metaphors([SENTENCE])}
    assert all(SENTENCE[row["offset"] :].startswith(word) for word, row in rows.items())
    assert [(rows[word]["lemma"], rows[word]["source"]) for word in ("fuelled", "took")] == [
        ("fuel", "FIRE"),
        ("take", ""),
    ]
    assert "resentment" not in rows and "took" not in [row["predicate"] for row in find_metaphors([SENTENCE])]
    assert len(list(tag_metaphors(["We saw it, twice."], min_score=0))) == 4


def test_every_finding_is_tagged():
    tagged = {(row["line"], row["offset"] + len(row["word"])): row for row in tag_metaphors(TEXT)}
    for row in find_metaphors(TEXT):
        word = tagged[row["line"], row["offset"] + row["predicate_end"]]
        assert word["source"] == row["source"] and word["score"] >= row["score"]


def test_text_becomes_conllu_that_reads_back(cli, tmp_path):
    cli("metaphors", "tag", TEXT, "-o", "tagged.conllu")
    text = (tmp_path / "tagged.conllu").read_text("utf-8")
    sentences = re.findall(r"(?m)^# text = (.*)", text)
    assert " ".join(sentences).split() == TEXT.read_text("utf-8").split()
    assert re.findall(r"sent_id = (\d+)", text) == [str(at + 1) for at in range(len(sentences))]
    marked = re.findall(r"(?m)^\d+\t(\S+)\t.*Metaphor=Yes\|MetaphorScore=([\d.]+)", text)
    assert marked == [(row["word"], str(row["score"])) for row in tag_metaphors(TEXT)]
    assert [row["mapping"] for row in find_metaphors("tagged.conllu")] == [
        row["mapping"] for row in find_metaphors(TEXT)
    ]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_treebank_keeps_its_annotation(newline, tmp_path):
    (path := tmp_path / "in.conllu").write_text(TREEBANK * 2, newline=newline)
    text = "".join(tag_metaphors(path).annotated())
    assert re.search(r"Note=kept\|Metaphor=Yes\|MetaphorScore=[\d.]+\|MetaphorSource=FIRE", text)
    assert re.sub(r"\|Metaphor\S*", "", re.sub(r"\tMetaphor\S*", "\t_", text)) == TREEBANK.replace("\n", newline) * 2
    path.write_text(text, newline="")
    with pytest.raises(FastmetaError, match="marked already"):
        list(tag_metaphors(path).annotated())


def test_vertical_text_is_well_formed_and_has_the_records_fields():
    records = [{"text": f"{SENTENCE}\n\nAgain.", "party": 'R&"D"'}, {"text": "Prices soared.", "party": "Blue"}]
    text = "".join(tag_metaphors(Corpus(records, fields="party")).annotated("vertical"))
    first, second = ElementTree.fromstring(f"<all>{text}</all>")
    assert (first.get("party"), len(first), second.get("party")) == ('R&"D"', 2, "Blue")
    tokens = [line.split("\t") for line in "".join(second.itertext()).splitlines() if line]
    assert [[*token[:4], token[5]] for token in tokens[:2]] == [
        ["Prices", "price", "NOUN", "0", "-"],
        ["soared", "soar", "VERB", "1", "HEIGHT"],
    ]


@pytest.mark.parametrize("form", ["conllu", "vertical"])
def test_chunks_do_not_show(form, tmp_path, request):
    (path := tmp_path / "text.txt").write_text(TEXT.read_text("utf-8") * 3, "utf-8")
    whole = "".join(tag_metaphors(path).annotated(form))
    request.getfixturevalue("small_chunks")
    assert "".join(tag_metaphors(path, threads=3).annotated(form)) == whole
