"""Puts the data, the style sheet and the scripts into one page that can load nothing else."""

import json
from base64 import b64encode
from hashlib import sha256
from pathlib import Path

from jinja2 import Environment, StrictUndefined

from .. import __version__
from ..support.rows import Row

_ASSETS = Path(__file__).parent / "assets"
_SCRIPTS = ("dom", "widgets", "flow", "mappings", "concepts", "idioms", "charts", "main")


def _asset(name: str) -> str:
    return (_ASSETS / name).read_text("utf-8")


def _permit(code: str) -> str:
    """The Content-Security-Policy source that allows this inline code and no other."""
    return f"'sha256-{b64encode(sha256(code.encode()).digest()).decode()}'"


def render_page(title: str, notes: list[str], data: Row) -> bytes:
    """`notes` say how the findings were made. `data` is what the scripts draw."""
    style, script = _asset("report.css"), "\n".join(_asset(f"{name}.js") for name in _SCRIPTS)
    template = Environment(autoescape=True, undefined=StrictUndefined).from_string(_asset("report.html"))
    page = template.render(
        title=title,
        notes=notes,
        version=__version__,
        policy=f"default-src 'none'; style-src {_permit(style)}; script-src {_permit(script)}; "
        "base-uri 'none'; form-action 'none'",
        style=style,
        script=script,
        # Without "<", no text can close the element or open a comment in it.
        data=json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c"),
    )
    return page.encode(errors="replace")
