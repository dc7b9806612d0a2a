"""spaCy's factories. spaCy imports this for every pipeline that it makes, so the rest loads on demand."""

from typing import Any

from spacy.language import Language

from ..support.errors import FastmetaError


@Language.factory(
    "fastmeta_metaphors",
    assigns=["doc.spans"],
    default_config={
        "spans_key": "metaphors", "model": None, "source": [], "target": [], "topic": [], "domains": None,
        "min_score": None, "parser": "fast",
    },
)  # fmt: skip
def metaphors(
    nlp: Language,
    name: str,
    spans_key: str,
    model: str | None,
    source: str | list[str],
    target: str | list[str],
    topic: str | list[str],
    domains: str | dict[str, list[str]] | None,
    min_score: float | None,
    parser: str,
) -> Any:
    from .components import Metaphors

    if model is None and nlp.lang not in ("en", "xx"):
        raise FastmetaError("the ready metaphor model is English; give a model and a parser in the config")
    return Metaphors(
        spans_key,
        model=model,
        source=source,
        target=target,
        topic=topic,
        domains=domains,
        min_score=min_score,
        parser=parser,
    )


@Language.factory(
    "fastmeta_idioms", assigns=["doc.spans"], default_config={"spans_key": "idioms", "lexicon": None, "lang": None}
)
def idioms(nlp: Language, name: str, spans_key: str, lexicon: str | list[str] | None, lang: str | None) -> Any:
    from .components import Idioms

    return Idioms(spans_key, lexicon, lang or nlp.lang)
