"""The text of a .docx file, as Word shows it."""

from collections.abc import Iterator
from typing import Any

from ..support.errors import require_extra
from ..support.text_files import UnreadableError
from .chunks import Record
from .sources import Source

_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_IS_ON = "not(@w:val='0' or @w:val='false' or @w:val='off')"


def _hidden_styles(styles: Any) -> set[str]:
    hidden = set(styles.xpath(f"w:style[w:rPr/w:vanish[{_IS_ON}]]/@w:styleId"))
    heirs = {style.styleId: style.basedOn_val for style in styles.xpath("w:style[w:basedOn][not(w:rPr/w:vanish)]")}
    while more := {heir for heir, base in heirs.items() if base in hidden} - hidden:
        hidden |= more
    return hidden


def _hidden_runs(body: Any, styles: Any) -> list[Any]:
    """A run's own setting overrides its style's, and its paragraph's."""
    runs = body.xpath(f".//w:r[w:rPr/w:vanish[{_IS_ON}]]")
    if hidden := _hidden_styles(styles):
        styled = body.xpath(".//w:r[not(w:rPr/w:vanish)][w:rPr/w:rStyle or ancestor::w:p[1]/w:pPr/w:pStyle]")
        names = "w:rPr/w:rStyle/@w:val | ancestor::w:p[1]/w:pPr/w:pStyle/@w:val"
        runs += [run for run in styled if hidden.intersection(run.xpath(names))]
    return runs


def read_docx(source: Source) -> Iterator[Record]:
    docx = require_extra("docx", "docx", "Reading .docx files")
    try:
        document = docx.Document(source.as_seekable_file())
        body, styles = document.element.body, document.styles.element
    except Exception as error:  # The zip and XML layers each have their own.
        raise UnreadableError(f"{source.name}: not a whole .docx file") from error
    # Word saves a text box twice, the second time as a fallback, and inside a paragraph that it would split.
    unseen = body.iter("{*}Fallback", _WORD + "del", _WORD + "moveFrom", _WORD + "tabs", _WORD + "rt")
    for element in [*unseen, *_hidden_runs(body, styles)]:
        element.getparent().remove(element)
    body.extend(list(body.iter(_WORD + "txbxContent")))
    # python-docx gives nothing for the end of a page or a column. It parts words, but not sentences.
    for turn in body.xpath(".//w:br[@w:type='page' or @w:type='column']"):
        space = docx.oxml.OxmlElement("w:t")
        space.text = " "
        turn.getparent().replace(turn, space)
    # Not paragraphs' own text, which leaves out tracked insertions.
    parts = body.iter(*(_WORD + tag for tag in ("p", "t", "tab", "ptab", "br", "cr", "noBreakHyphen")))
    text = "".join("\n\n" if part.tag == _WORD + "p" else str(part) for part in parts)
    yield Record(1, text[2:].encode(), {})
