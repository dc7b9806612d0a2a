"""Finds a field of a record by its name, however the record nests it."""

from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any

import orjson

from ..support.cells import column_name


@lru_cache(1024)
def keys_to(name: str, keys: tuple[Any, ...]) -> tuple[Any, str]:
    """The key under which a field is, or None; and the rest of its name, if it is inside that."""
    known = {column_name(str(key)): key for key in keys}
    outer, _, inner = name.partition(".")
    return (known[column_name(name)], "") if column_name(name) in known else (known.get(column_name(outer)), inner)


def _as_fields(value: Any) -> Mapping[str, Any]:
    """Arrow gives a map as pairs, and a table's cell holds an object as JSON."""
    with suppress(TypeError, ValueError):
        return dict(orjson.loads(value) if isinstance(value, str) else value)
    return {}


def nested_field(fields: Mapping[str, Any], name: str) -> Any:
    """A field by its name in any case; `a.b` looks inside the object `a`."""
    if name in fields:
        return fields[name]
    key, inner = keys_to(name, tuple(fields))
    value = None if key is None else fields[key]
    return nested_field(_as_fields(value), inner) if inner and value is not None else value
