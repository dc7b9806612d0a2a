"""Keeps findings to the sources, targets and topics that were asked for. It changes no score, so counts agree."""

import warnings
from collections.abc import Callable, Sequence

import numpy as np

from ...kernels.jit import Array
from ..found import Found
from ..model.saved import Model
from .lexicon import senses_named, unknown_source
from .topics import Topics
from .word_lists import Domain, by_last_words, split_names


def _mask(marks: "map[bool]") -> Array:
    return np.fromiter(marks, bool)


def _list_finder(model: Model, lists: Sequence[Domain]) -> Callable[[str], str]:
    """Gives the name of the list that holds a target or its last words, else ""."""
    names: dict[str, str] = {}
    for name, words in reversed(lists):
        for modifiers, space, head in (word.rpartition(" ") for word in words):
            forms = [*model.base_forms(head), *[f"{head}s"] * bool(modifiers)]
            names |= {modifiers + space + form: name for form in forms}
    return by_last_words(names)


def _frames_named(name: str, model: Model, domains: Sequence[Domain]) -> set[tuple[str, str]]:
    """The sources that a name stands for, each with one of its frames, or with "" for all of them."""
    if name.upper() in dict(domains):
        return {(name.upper(), "")}
    forms = model.base_forms(name)
    if own := {(domain.name, "") for domain in domains if set(forms) & set(domain.words)}:
        return own
    if model.language != "en":
        return {(model.nouns[model.require_noun(name)].upper(), "")}
    kind, senses = senses_named(forms)
    if not senses:
        raise unknown_source(name)
    return {(sense.source, sense.frame if kind == "frame" else "") for sense in senses}


class Focus:
    """With `domains`, a finding needs a word of one, as its source or its target, and takes that list's name."""

    def __init__(
        self,
        model: Model,
        domains: Sequence[Domain],
        source: str | Sequence[str],
        target: str | Sequence[str],
        topic: str | Sequence[str],
    ) -> None:
        self.topics, self._domains, self._domain_of = Topics(model), dict(domains), _list_finder(model, domains)
        self._frames = {frame for name in split_names(source) for frame in _frames_named(name, model, domains)}
        self._targets = {name.upper() for name in split_names(target)}
        nouns = [Domain(name, [name]) for name in split_names(target) if name.upper() not in self._domains]
        self._noun_of, self._topics = _list_finder(model, nouns), {name.upper() for name in split_names(topic)}
        for name, _ in nouns:
            if close := model.misspelled(name):
                warnings.warn(f"the target {name!r} is no noun of the model; did you mean {close!r}?", stacklevel=2)
        for name in sorted(self._topics):
            self.topics.nouns_of(name)

    def _with_domains(self, found: Found) -> Found:
        names = np.array(list(map(self._domain_of, found.nouns)), object)
        targets = np.where(names == "", np.array(found.targets, object), names)
        # A list is all that its name stands for, even if one of our domains has that name.
        is_replaced = _mask(map(self._domains.__contains__, found.sources)) & ~found.is_user_s
        return found._replace(targets=targets.tolist()).where((found.is_user_s | (names != "")) & ~is_replaced)

    def __call__(self, found: Found) -> Found:
        found = self._with_domains(found) if self._domains else found
        kept = _mask(map(str.__ne__, found.sources, found.targets))
        if self._frames:
            frames = found.frames, [""] * len(kept)
            in_frame, in_source = (
                map(self._frames.__contains__, zip(found.sources, each, strict=True)) for each in frames
            )
            kept &= _mask(in_frame) | _mask(in_source)
        if self._targets:
            is_noun = _mask(map(bool, map(self._noun_of, found.nouns)))
            kept &= is_noun | _mask(map(self._targets.__contains__, map(self._domain_of, found.nouns)))
        if self._topics:
            kept &= _mask(map(self._topics.__contains__, map(self.topics.of, found.nouns)))
        return found.where(kept)
