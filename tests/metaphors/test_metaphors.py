import csv
import dataclasses
import json
import shutil

import numpy as np
import pytest

import fastmeta
from fastmeta import FastmetaError, evaluate_metaphors, find_associations, find_metaphors
from fastmeta.demo import RELATIONS, TEXT
from fastmeta.support.results import write_rows

ANGER = "“Żal”: the news has fuelled resentment."
LITERAL = "They built a bridge."


@pytest.fixture(scope="module")
def small_model(tmp_path_factory):
    return fastmeta.learn_metaphors(RELATIONS, tmp_path_factory.mktemp("models") / "small", nouns=500, clusters=150)


def test_pairs_are_scored_in_any_form():
    pairs = [
        ("dispute", "amod", "bitter"),
        ("complaints", "nmod", "flood of"),
        ("poverty", "nmod", "war on"),
        ("life", "cop", "journey"),
        ("Resentment", "obj", "fuelled"),
    ]
    literal = [("almond", "amod", "bitter"), ("Rope", "OBJ", "cut"), ("idea", "obj", "explain")]
    literal += [("policy", "amod", "new"), ("zzz", "obj", "qqq"), ("żó łw", "subj", "…")]
    scored = list(fastmeta.score_pairs(pairs + literal))
    assert [row["metaphor"] for row in scored] == [1] * len(pairs) + [0] * len(literal)
    assert [next(fastmeta.score_pairs([pair]))["score"] for pair in pairs] == [row["score"] for row in scored[:5]]


def test_transfer_needs_no_detector():
    model = dataclasses.replace(fastmeta.load_model(), language=None)
    texts = [ANGER, LITERAL, "We adopted a new policy."]
    (row,) = find_metaphors(texts, model=model, min_score=0.8)
    assert (row["noun"], row["predicate"], row["listed"], row["literal"]) == ("resentment", "fuel", False, [])
    assert row["source"].lower() == row["evidence"][0]
    assert [row["mapping"] for row in find_metaphors(texts, method="transfer", source="fire", min_score=0.8)] == [
        "RESENTMENT is FIRE"
    ]
    pairs = [("resentment", "obj", "fuel"), ("policy", "amod", "new"), ("zzz", "obj", "qqq")]
    assert [row["metaphor"] for row in fastmeta.score_pairs(pairs, model=model)] == [1, 0, 0]
    with pytest.raises(FastmetaError, match="is for English"):
        find_metaphors(texts, model=model, method="context")


def test_ids_survive_threads_thresholds_and_a_move(tmp_path):
    moved = shutil.copy(TEXT, tmp_path)
    strict, loose = (
        [row["id"] for row in found]
        for found in (find_metaphors(TEXT, threads=1), find_metaphors(moved, min_score=0.05))
    )
    assert set(strict) < set(loose) and len(set(loose)) == len(loose)


def test_summaries_by_metadata_and_of_an_edited_table(tmp_path):
    (folder := tmp_path / "speeches").mkdir()
    (folder / "a.txt").write_text(f"{ANGER}\n" * 3, "utf-8")
    (folder / "b.txt").write_text(f"{ANGER}\n" + f"{LITERAL}\n" * 11, "utf-8")
    (folder / "speeches.csv").write_text("File;Party\na;Red\nb.txt;Blue\n")
    corpus = fastmeta.Corpus(folder, metadata=folder / "speeches.csv")
    findings = find_metaphors(corpus)
    blue, red = findings.summary("party")
    assert (blue["count"], blue["per_million"], red["count"], red["documents"]) == (1, 20_000, 3, 1)
    assert red["log_ratio"] == -blue["log_ratio"] == round(np.log2(3 / 18 / (1 / 50)), 2) and red[
        "log_likelihood"
    ] == pytest.approx(4.4, abs=0.1)
    rows = list(findings)
    write_rows(rows, findings.columns, tmp_path / "found.csv", "csv")
    assert fastmeta.summarize_metaphors(tmp_path / "found.csv", corpus, by="party") == [blue, red]
    rows[0]["reject"] = "x"
    write_rows(rows[:-1], findings.columns, tmp_path / "found.csv", "csv")
    assert [row["count"] for row in fastmeta.summarize_metaphors(tmp_path / "found.csv")] == [2]
    with pytest.raises(FastmetaError, match="no text has the field 'colour'"):
        findings.summary("colour")


@pytest.mark.parametrize("method", ["context", "transfer"])
def test_associations_leave_out_the_source_s_own_kind(method):
    rows = find_associations(["child", "vehicles", "disease"], method=method, features=5)
    targets = {noun for row in rows for noun in row["targets"]}
    assert {"economy", "crisis"} <= targets and all(row["features"] for row in rows)
    assert not targets & {"parent", "son", "car", "ship", "infection", "kind", "one"}


def test_the_paper_s_default_level_shows_its_figure_3():
    rows = find_associations(["fire", "disease"], method="paper")
    shown = [(row["source"], set(row["targets"])) for row in rows]
    for source, nouns in (
        ("fire", {"war", "battle"}),
        ("fire", {"conflict", "tension"}),
        ("disease", {"poverty", "evil"}),
    ):
        assert any(source == own and nouns <= targets for own, targets in shown)


def test_the_paper_ranks_clusters_by_equation_5(small_model):
    model, source = small_model, small_model.noun_index["disease"]
    chances = (model.links[0] @ model.links[1] @ model.links[2]).toarray()[source]
    clusters = [
        cluster for cluster in np.argsort(-chances) if cluster in model.owners[2] and cluster != model.owners[2, source]
    ]
    rows = find_associations("disease", model=model, method="paper", level=3, features=50)
    assert [row["targets"] for row in rows] == [
        [model.nouns[n] for n in np.flatnonzero(model.owners[2] == c)] for c in clusters[:5]
    ]
    assert "eradicate (obj)" in {feature for row in rows for feature in row["features"]}
    rows = find_associations("disease", model=model, method="paper")
    texts = [f"We must eradicate the {noun}." for row in rows for noun in row["targets"]]
    assert {row["source"] for row in find_metaphors(texts, model=model, source="disease", method="paper")} == {
        "DISEASE"
    }


@pytest.mark.parametrize("method", ["agg", "wordnet"])
def test_baselines_share_the_interface(method, small_model):
    try:
        rows = find_associations("war", model=small_model, method=method, features=3)
    except FastmetaError as error:
        pytest.skip(str(error))
    assert rows and all(row["targets"] and "war" not in row["targets"] for row in rows)


def test_one_seed_gives_one_model_and_little_text_is_named(tmp_path):
    model, random = fastmeta.load_model(), np.random.default_rng(0)
    verbs = ["build", "break", "take", "fuel", "see", "cut", "hold", "drive"]
    text = [
        f"The {model.nouns[a]} will {verbs[b % 8]} the {model.nouns[b]}."
        for a, b in random.integers(600, size=(6000, 2))
    ]
    for threads in (1, 3):
        with pytest.warns(UserWarning, match="too little text"):
            learned = fastmeta.learn_metaphors(text, tmp_path / str(threads), threads=threads)
    assert (
        learned.has_topics and (tmp_path / "1/fastmeta.json").read_text() == (tmp_path / "3/fastmeta.json").read_text()
    )
    with pytest.raises(FastmetaError, match="too little text"):
        fastmeta.learn_metaphors([LITERAL], tmp_path / "none")


def test_evaluation_measures(tmp_path):
    files = {
        "mappings": "source\ttarget\nfire\tconflict\ndisease\tviolence\nvehicle\teconomy\n",
        "features": "source\tpredicate\ndisease\tcure\ndisease\tpaint\n",
        "verbs": "sentence\tposition\tlabel\nThey have fuelled resentment .\t2\t1\nWe cut the rope .\t1\t1\n",
        "judgements": "judge_1\tjudge_2\n" + "1\t1\n" * 4 + "0\t0\n" * 4 + "1\t0\n" * 2 + "\t\n",
    }
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    values = {
        row["measure"]: row["value"]
        for row in evaluate_metaphors(methods=["transfer"], **{name: tmp_path / name for name in files})
    }
    assert (values["mapping recall"], values["feature recall"], values["f"], values["kappa"]) == (1, 0.5, 0.667, 0.6)
    assert values["specificity"] > 0.6


def test_a_sheet_for_judges_hides_the_scores(cli):
    cli("metaphors", "find", TEXT, "-o", "found.tsv")
    cli("metaphors", "evaluate", "--sample-from", "found.tsv", "--sample", 4, "-o", "sheet.csv")
    with open("sheet.csv", encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == 4 and "score" not in rows[0] and rows[0]["judge_2"] == ""
    assert "no row has been judged" in cli("metaphors", "evaluate", "--judgements", "sheet.csv", fails=True)


def test_measures_in_context(tmp_path):
    words = {
        "words": ["Cuts", "fuelled", "resentment", "."],
        "labels": [0, 1, 1, 0],
        "tags": ["X", "VERB", "NOUN", "X"],
    }
    use = {"text": ANGER, "start": ANGER.index("fuelled"), "end": ANGER.index(" res"), "label": 1}
    uses = [
        use | {"sources": ["FIRE"]},
        use | {"sources": ["WAR"]},
        {"text": LITERAL, "start": 5, "end": 10, "label": 1},
    ]
    for name, records in (("words", [words]), ("uses", uses)):
        (tmp_path / name).write_text("".join(json.dumps(record) + "\n" for record in records))
    rows = evaluate_metaphors(methods=["context"], words=tmp_path / "words", uses=tmp_path / "uses")
    values = {(row["data"], row["measure"]): row["value"] for row in rows}
    assert (values["words", "verb f"], values["words", "content recall"]) == (1, 0.5)
    assert (values["uses", "precision"], values["uses", "recall"], values["uses", "source accuracy"]) == (1, 0.667, 0.5)
    with pytest.raises(FastmetaError, match="line 1: not a JSON object with words, labels"):
        evaluate_metaphors(words=tmp_path / "uses")


def test_accuracy_on_shared_gold(shared):
    """The detector and its teacher never saw LCC."""
    gold = shared / "gold"
    rows = evaluate_metaphors(methods=["context"], uses=gold / "lcc.jsonl.zst")
    rows += evaluate_metaphors(methods=["transfer"], mappings=gold / "mappings.tsv", frames=gold / "frames.tsv")
    values = {row["measure"]: row["value"] for row in rows}
    assert values["recall"] >= 0.55 and values["precision"] >= 0.75 and values["source accuracy"] >= 0.73
    assert values["specificity"] >= 0.65


def test_two_files_of_one_name_are_not_taken_for_one():
    rows = [{"source": "FIRE", "target": "ANGER", "file": f"{folder}/{TEXT.name}"} for folder in ("un", "news")]
    assert fastmeta.summarize_metaphors(rows[:1], TEXT, by="file")[0]["file"] == str(TEXT)
    with pytest.raises(FastmetaError, match="cannot both be"):
        fastmeta.summarize_metaphors(rows, TEXT, by="file")
