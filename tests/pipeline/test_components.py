import pickle

import pytest

import fastmeta
from fastmeta.demo import TEXT

spacy = pytest.importorskip("spacy")


def pipeline(name, **config):
    nlp = spacy.blank("en")
    nlp.add_pipe(name, config=config)
    return nlp


def labelled(doc, key):
    return [(span.text, span.label_) for span in doc.spans[key]]


def test_metaphors_are_those_of_the_function():
    texts = ["", "😀 Café. " + TEXT.read_text("utf-8"), "  ", "The news has fuelled resentment."]
    docs, rows = list(pipeline("fastmeta_metaphors").pipe(texts, batch_size=3)), list(fastmeta.find_metaphors(texts))
    assert [span for doc in docs for span in labelled(doc, "metaphors")] == [
        (row["expression"], row["mapping"]) for row in rows
    ]
    assert len(rows) > 8 and docs[3].spans["metaphors"].attrs["rows"][0]["score"] == rows[-1]["score"]


def test_idioms_come_from_a_lexicon_or_from_markers():
    text = "😀 Well.\nShe was pulling my leg, and that was the proverbial last straw."
    assert labelled(pipeline("fastmeta_idioms", lexicon=["pull someone's leg"])(text), "idioms") == [
        ("pulling my leg", "pull someone's leg")
    ]
    marked = pipeline("fastmeta_idioms", spans_key="marked")
    assert labelled(marked(text), "marked") == [("last straw", "last straw")] and not marked("Plain.").spans["marked"]


def test_pipelines_and_documents_can_be_saved(tmp_path):
    nlp, text = pipeline("fastmeta_metaphors", source="fire"), "The news has fuelled resentment."
    nlp.to_disk(tmp_path)
    for again in (spacy.load(tmp_path), pickle.loads(pickle.dumps(nlp))):
        doc = spacy.tokens.Doc(again.vocab).from_bytes(again(text).to_bytes())
        assert labelled(doc, "metaphors") == labelled(nlp(text), "metaphors")
        assert doc.spans["metaphors"].attrs["rows"][0]["source"] == "FIRE"
