"""A source noun's target domains, by any of the methods."""

from collections.abc import Iterable

from ...support.errors import require_at_least
from ...support.outputs import StrPath
from ...support.rows import Row, listed
from ..baselines.paper import GRAPHS
from ..found import mapping_name
from ..methods import choose_method
from ..model.saved import Model, load_model
from .associator import TOP, Associator
from .attested import InOpenText
from .transfer import Transfer

COLUMNS = ("source", "rank", "mapping", "score", "targets")
ASSOCIATORS: dict[str, type[Associator]] = {"context": InOpenText, "transfer": Transfer, **GRAPHS}


def find_associations(
    nouns: str | Iterable[str],
    *,
    model: Model | StrPath | None = None,
    method: str | None = None,
    level: int | None = None,
    top: int = TOP,
    features: int = 0,
) -> list[Row]:
    """The `top` target domains of each source noun, with so many of the `features` that carry each mapping.

    method: "context", the default with the ready model; "transfer", the default with your own; "paper"; or the paper's
    baselines "agg" and "wordnet". level: of the graph; higher is coarser.
    """
    require_at_least("top", top, 1)
    # Whoever has learned a model wants the associations of their own corpus, not those of the open text.
    method, model = method or (None if model is None else "transfer"), load_model(model)
    associator, rows = ASSOCIATORS[choose_method(method, model)](model, level), []
    for source in map(model.require_noun, listed(nouns)):
        for rank, target in enumerate(associator.targets(source, top), 1):
            names = [model.nouns[noun] for noun in target.nouns]
            values = (
                model.nouns[source],
                rank,
                mapping_name(names[0], model.nouns[source]),
                float(f"{target.score:.3g}"),
                names,
            )
            rows.append(dict(zip(COLUMNS, values, strict=True)))
            if features:
                rows[-1]["features"] = associator.features(source, target)[:features]
    return rows
