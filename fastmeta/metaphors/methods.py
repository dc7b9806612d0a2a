"""Which method serves a call."""

from ..support.choices import METAPHOR_METHODS
from ..support.errors import FastmetaError, require_choice
from .model.saved import Model


def has_detector(model: Model) -> bool:
    return model.language == "en"


def choose_method(method: str | None, model: Model) -> str:
    """By default the detector, if there is one for the model's language."""
    if method is None:
        return "context" if has_detector(model) else "transfer"
    require_choice("method", method, METAPHOR_METHODS)
    if method == "context" and not has_detector(model):
        raise FastmetaError("the method context is for English, and the model is not; use transfer")
    return method
