import pytest

import fastmeta
from fastmeta import FastmetaError, extract_relations
from fastmeta.corpus.vocabulary import Vocabulary
from fastmeta.relations.table import RelationTable

UD = """The/the/DET/2/det cuts/cut/NOUN/3/nsubj fuel/fuel/VERB/0/root \
deep/deep/ADJ/5/amod anger/anger/NOUN/3/obj in/in/ADP/7/case towns/town/NOUN/3/obl ././PUNCT/3/punct
Hope/hope/NOUN/3/nsubj:pass was/be/AUX/3/aux:pass lit/light/VERB/0/root \
by/by/ADP/5/case words/word/NOUN/3/obl:agent of/of/ADP/7/case peace/peace/NOUN/5/nmod
Life/life/NOUN/4/nsubj is/be/AUX/4/cop a/a/DET/4/det journey/journey/NOUN/0/root ././PUNCT/4/punct
Europe/Europe/PROPN/2/nsubj bleeds/bleed/VERB/0/root"""
SPACY = """The/the/DET/2/det cuts/cut/NOUN/3/nsubj fuel/fuel/VERB/0/ROOT \
deep/deep/ADJ/5/amod anger/anger/NOUN/3/dobj in/in/ADP/3/prep towns/town/NOUN/6/pobj
Hope/hope/NOUN/3/nsubjpass was/be/AUX/3/auxpass lit/light/VERB/0/ROOT \
by/by/ADP/3/agent words/word/NOUN/4/pobj of/of/ADP/5/prep peace/peace/NOUN/6/pobj
Life/life/NOUN/2/nsubj is/be/AUX/0/ROOT a/a/DET/4/det journey/journey/NOUN/2/attr"""
EXPECTED = {
    "cut subj fuel",
    "anger obj fuel",
    "anger amod deep",
    "town iobj fuel",
    "hope obj light",
    "word subj light",
    "peace nmod word of",
    "life cop journey",
}


def treebank(path, compact, copies=1):
    rows = [
        "".join(
            "{}\t{}\t{}\t{}\t_\t_\t{}\t{}\t_\t_\n".format(n, *word.split("/")) for n, word in enumerate(line.split(), 1)
        )
        for line in compact.splitlines()
    ]
    path.write_text("\n".join(rows * copies))
    return path


def triples(table):
    return {"{noun} {relation} {predicate}".format(**row): row["count"] for row in table}


@pytest.mark.parametrize("compact", [UD, SPACY])
def test_both_label_schemes_give_the_same_relations(compact, tmp_path):
    assert triples(extract_relations(treebank(tmp_path / "a.conllu", compact))) == dict.fromkeys(EXPECTED, 1)


@pytest.mark.parametrize("parser", ["fast", "spacy"])
def test_raw_text(parser):
    if parser == "spacy":
        pytest.importorskip("en_core_web_sm")
    text = [
        "“Żal,” she said. The new laws have fuelled resentment. The bridges were built by soldiers.",
        "Life is a journey. We got a flood of complaints.",
    ]
    expected = {
        "law amod new",
        "law subj fuel",
        "resentment obj fuel",
        "bridge obj build",
        "soldier subj build",
        "life cop journey",
        "complaint nmod flood of",
    }
    assert expected <= set(triples(extract_relations(text, parser=parser)))


def test_chunks_and_threads_do_not_change_the_counts(tmp_path, small_chunks):
    (tmp_path / "a.txt").write_text("The soldiers built a wooden bridge. " * 300)
    counts = [triples(extract_relations(tmp_path, threads=threads)) for threads in (1, 3)]
    assert counts[0] == counts[1] == {"soldier subj build": 300, "bridge obj build": 300, "bridge amod wooden": 300}


def test_awkward_text_is_survived():
    awkward = [
        "ALL CAPS HEADING",
        "- a\n- b\n1) c",
        "https://example.org/a?b=c#d 😀😀",
        "of the big dog and " * 20_000,
        "-" * 999,
        "a-" * 999,
        "'s",
    ]
    assert "bridge obj build" in triples(extract_relations([*awkward, "They built a bridge."]))


def test_a_trained_extractor_learns_its_treebank_the_same_way_twice(tmp_path):
    path = treebank(tmp_path / "a.conllu", UD, 150)
    for name, threads in (("one", 1), ("two", 2)):
        fastmeta.train_extractor(path, tmp_path / name, threads=threads)
    assert (tmp_path / "one" / "fastmeta.json").read_text() == (tmp_path / "two" / "fastmeta.json").read_text()
    assert [row["f"] for row in fastmeta.evaluate_extractor(path, parser=tmp_path / "one")] == [1] * 7


@pytest.mark.parametrize("name", ["a.tsv", "a.csv", "a.jsonl", "a.tsv.gz"])
def test_a_table_reads_back(name, tmp_path):
    table, again = extract_relations(treebank(tmp_path / "a.conllu", UD, 3)), RelationTable(Vocabulary(fold=False))
    table.write(tmp_path / name)
    again.add_file(tmp_path / name)
    assert list(again) == list(table)


@pytest.mark.parametrize(
    ("row", "cause"), [("a;obj;b;1,234", "plain whole number"), ("a;object;b;1", "not one of"), (";obj;b;1", "missing")]
)
def test_bad_rows_name_their_line(row, cause, tmp_path):
    (tmp_path / "a.csv").write_text(f"Noun;Relation;Predicate;Count\n{row}\n")
    with pytest.raises(FastmetaError, match=f"line 2: .*{cause}"):
        RelationTable(Vocabulary(fold=False)).add_file(tmp_path / "a.csv")


def test_accuracy_on_shared_treebank(shared):
    assert fastmeta.evaluate_extractor(shared / "treebanks/en_ewt-ud-dev.conllu.zst")[0]["f"] > 0.783
