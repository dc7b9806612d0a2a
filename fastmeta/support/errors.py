"""The one error that users see, and the checks that many features share."""

import importlib
from collections.abc import Collection
from typing import Any


class FastmetaError(ValueError):
    """Bad input, a bad option or a damaged file. The message is one line that names the cause."""


def require_extra(module: str, extra: str, purpose: str) -> Any:
    """Import an optional dependency, or say how to get it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise FastmetaError(f'{purpose} needs the "{extra}" extra: pip install ".[{extra}]" in the checkout') from error


def require_choice(name: str, value: object, choices: Collection[str]) -> None:
    if value not in choices:
        raise FastmetaError(f"{name} must be one of {', '.join(choices)}, not {value!r}")


def require_at_least(name: str, value: float, minimum: float) -> None:
    if not value >= minimum:
        raise FastmetaError(f"{name} must be at least {minimum}, not {value}")


def require_share(name: str, value: float) -> None:
    if not 0 <= value <= 1:
        raise FastmetaError(f"{name} must be from 0 to 1, not {value}")
