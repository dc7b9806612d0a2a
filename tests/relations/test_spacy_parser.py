import pytest

import fastmeta


def test_a_pipeline_without_a_parser_is_refused(tmp_path):
    pipeline = pytest.importorskip("spacy").blank("en")
    pipeline.add_pipe("sentencizer")
    pipeline.to_disk(tmp_path)
    with pytest.raises(fastmeta.FastmetaError, match="has no parser"):
        fastmeta.extract_relations(["The news has fuelled resentment."], parser=f"spacy:{tmp_path}")
