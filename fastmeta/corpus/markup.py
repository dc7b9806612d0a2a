"""The running text of HTML and XML. lxml parses it, and a stylesheet picks the text, so no Python runs for each tag."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from operator import itemgetter
from typing import Any

from ..support.line_blocks import is_utf8, numbered, padded, valid_lines
from ..support.text_files import MAX_RECORD_BYTES, UnreadableError, too_long
from .chunks import Record
from .sources import Source
from .stray_markup import HTML_BLOCKS

# Unicode keeps these for a program's own use. The stylesheet writes a paragraph's line between the first two.
_BEFORE_LINE, _AFTER_LINE, _BREAK, _JOIN = "\ufdd0\ufdd1\ufdd2\ufdd3"
_PARAGRAPH = re.compile(rf"{_BEFORE_LINE}(-?\d+){_AFTER_LINE}")
_AFTER_HYPHEN = re.compile(r"([-\xad])(?<=\w.) *\n\s*(?=[^\W\d])")
_LATE_DECLARATION = re.compile(rb"\A(\s+)(<\?xml[^>]*>)")
_OTHER_CHARSET = re.compile(rb"""<meta[^>]+charset=["']?(?!utf)(\w[\w-]*)""", re.IGNORECASE)
_TEI_ROOTS = ("TEI", "TEI.2", "teiCorpus", "teiCorpus.2", "bncDoc")
_PROLOGUE_BYTES = 1 << 12
_STYLESHEET = """
<stylesheet version="1.0" xmlns="http://www.w3.org/1999/XSL/Transform" xmlns:saxon="http://icl.com/saxon"
            xmlns:tei="http://www.tei-c.org/ns/1.0">
  <output method="text" encoding="utf-8"/>
  <template name="edge">{before}<value-of select="saxon:line-number()"/>{after}</template>
  <template match="{hidden}" priority="3"/>
  <template match="{blocks}" priority="1">
    <call-template name="edge"/><apply-templates/><call-template name="edge"/>
  </template>
  <template match="{breaks}" priority="2">{line_break}<apply-templates/></template>
  {more}
</stylesheet>"""
_HTML_RULES = f"""
  <template match="pre//text()"><value-of select="translate(., '&#10;', '{_BREAK}')"/></template>"""
# The BNC has its spaces inside the words, TEI between them unless one is joined, and some corpora have none.
_XML_RULES = f"""
  <template match="w[not(@c5)]|tei:w|pc|tei:pc" priority="2">
    <if test="@join='left' or @join='both'">{_JOIN}</if>
    <apply-templates/>
    <if test="@join='right' or @join='both'">{_JOIN}</if>
    <if test="following-sibling::node()[1][self::w or self::tei:w]"><text> </text></if>
  </template>
  <template match="lb|tei:lb|pb|tei:pb|cb|tei:cb" priority="2">
    <if test="@break='no'">{_JOIN}</if><text>&#10;</text>
  </template>"""
# In a vocabulary that we do not know, an element is a paragraph unless it stands among words.
_UNKNOWN_RULES = """
  <template match="*" priority="0">
    <param name="among-words"/>
    <if test="not($among-words)"><call-template name="edge"/></if>
    <apply-templates>
      <with-param name="among-words" select="$among-words or text()[normalize-space()]"/>
    </apply-templates>
    <if test="not($among-words)"><call-template name="edge"/></if>
  </template>
  <template match="{paragraphs}" priority="1.5">
    <call-template name="edge"/>
    <apply-templates><with-param name="among-words" select="true()"/></apply-templates>
    <call-template name="edge"/>
  </template>
  <template match="{inline}" priority="1">
    <apply-templates><with-param name="among-words" select="true()"/></apply-templates>
  </template>"""
_PARAGRAPHS = "p s u ab head item cell label speaker stage byline dateline opener closer trailer signed salute"
_INLINE = "w c pc mw hi emph name seg q b i em strong span a sub sup"


def _any_of(names: str) -> str:
    return "|".join(f"{name}|tei:{name}" for name in names.split())


@dataclass(frozen=True)
class _Dialect:
    """Names, or patterns without spaces. `hidden` is no part of the text, and `breaks` start a line."""

    hidden: str
    blocks: str
    breaks: str
    more: str


_HTML = _Dialect(
    "head script style template noscript svg iframe select nav rt rp *[@hidden] "
    "*[@style][contains(translate(@style,'&#32;',''),'display:none')]",
    HTML_BLOCKS,
    "br",
    _HTML_RULES,
)
_TEI = _Dialect(
    "teiHeader standOff facsimile note del desc figDesc fw rdg linkGrp "
    "sic[../*[local-name()='corr']] orig[../*[local-name()='reg']] abbr[../*[local-name()='expan']]",
    _PARAGRAPHS + " div text lg sp list table titlePart docAuthor docImprint seg[local-name(..)='u']",
    "l",
    _XML_RULES,
)
_OTHER_XML = _Dialect(
    "teiHeader script style",
    "div",
    "br",
    _XML_RULES + _UNKNOWN_RULES.format(paragraphs=_any_of(_PARAGRAPHS), inline=_any_of(_INLINE)),
)


@cache
def _stylesheet(dialect: _Dialect) -> Any:
    from lxml import etree

    patterns = {name: _any_of(getattr(dialect, name)) for name in ("hidden", "blocks", "breaks")}
    marks = {"before": _BEFORE_LINE, "after": _AFTER_LINE, "line_break": _BREAK}
    return etree.XSLT(etree.XML(_STYLESHEET.format(more=dialect.more, **patterns, **marks)))


def _as_shown(text: str) -> str:
    """With single spaces. A line's end stays after a hyphen, which may have broken a word."""
    if _JOIN in text:
        text = "".join(part.strip() for part in text.split(_JOIN))
    lines = _AFTER_HYPHEN.sub(rf"\1{_BREAK}", text).split(_BREAK)
    return "\n".join(" ".join(line.split()) for line in lines).strip()


def _paragraphs(elements: Iterable[Any], dialect: _Dialect) -> Iterator[tuple[int, str]]:
    """Each with the line of the tag that opens it. Text after an inner paragraph takes that one's."""
    line = 1
    for element in elements:
        pieces = ["1", *_PARAGRAPH.split(str(_stylesheet(dialect)(element)))]
        for number, text in zip(pieces[::2], pieces[1::2], strict=True):
            line = max(line, int(number))
            if text and not text.isspace() and (shown := _as_shown(text)):
                yield line, shown


def _records(elements: Iterable[Any], dialect: _Dialect) -> Iterator[Record]:
    """Paragraphs that start on one line are one record, so that a line and an offset name one place."""
    for line, paragraphs in groupby(_paragraphs(elements, dialect), itemgetter(0)):
        yield Record(line, "\n\n".join(text for _, text in paragraphs).encode(), {})


def _page(source: Source) -> tuple[bytes, str]:
    """The page and its encoding. One that is UTF-8 is read as that, as a scraper leaves the old declaration in."""
    content = bytearray()
    for piece in source.pieces():
        content += piece
        if len(content) > MAX_RECORD_BYTES:
            raise too_long(source.name, 1)
    declared = source.encoding == "utf-8" and _OTHER_CHARSET.search(content, 0, _PROLOGUE_BYTES)
    if declared and not is_utf8(padded(memoryview(content))):
        return bytes(content), declared[1].decode()
    return next(valid_lines([numbered(bytes(content), 1)], source.on_undecodable)).content, "utf-8"


def read_html(source: Source) -> Iterator[Record]:
    from lxml import etree

    content, encoding = _page(source)
    try:
        parser = etree.HTMLParser(encoding=encoding, huge_tree=True)
    except LookupError:
        raise UnreadableError(f"{source.name}: declares the unknown encoding {encoding!r}") from None
    page = etree.fromstring(content or b" ", parser)
    # The parser mends broken pages, but gives up on the rest of one that is nested too deeply.
    if faults := parser.error_log.filter_from_fatals():
        raise UnreadableError(f"{source.name}, line {faults[0].line}: cannot be read as HTML ({faults[0].message})")
    try:
        yield from _records([] if page is None else [page], _HTML)
    except etree.XSLTError as error:
        raise UnreadableError(f"{source.name}: its tags are nested too deeply") from error


def _local_name(element: Any) -> str:
    return element.tag.rpartition("}")[2]


def _finished_parts(root: Any, dialect: _Dialect) -> Iterator[Any]:
    """Take what is complete out of a tree that is still being parsed, so that a large file streams."""
    whole = f"{_PARAGRAPHS} {_INLINE} {dialect.hidden} l".split()
    element = root
    while len(element) and _local_name(element) not in whole and not (element.text or "").strip():
        if _local_name(element[-1]) in _INLINE.split():
            return
        part = element.makeelement("div")
        part.extend(element[:-1])
        yield part
        element = element[0]


def _root_tag(opening: bytes, **options: Any) -> str:
    from lxml import etree

    parser = etree.XMLPullParser(["start"], **options)
    for at in range(0, len(opening), _PROLOGUE_BYTES):
        parser.feed(opening[at : at + _PROLOGUE_BYTES])
        for _, element in parser.read_events():
            return element.tag
    return parser.close().tag


def _xml_records(source: Source) -> Iterator[Record]:
    from lxml import etree

    # In another encoding, the pieces have been turned into UTF-8. Otherwise the file's own declaration holds.
    options = {"encoding": None if source.encoding == "utf-8" else "utf-8", "remove_comments": True, "remove_pis": True}
    pieces = source.pieces()
    opening = _LATE_DECLARATION.sub(rb"\2\1", next(pieces))
    if not opening.strip():
        return iter(())
    tag = _root_tag(opening, **options)
    dialect = _TEI if tag.rpartition("}")[2] in _TEI_ROOTS else _OTHER_XML
    parser = etree.XMLPullParser(["start"], tag=tag, collect_ids=False, **options)

    def parts() -> Iterator[Any]:
        parser.feed(opening)
        root = next(parser.read_events())[1]
        for piece in pieces:
            yield from _finished_parts(root, dialect)
            parser.feed(piece)
        yield parser.close()

    return _records(parts(), dialect)


def read_xml(source: Source) -> Iterator[Record]:
    from lxml import etree

    try:
        yield from _xml_records(source)
    except etree.LxmlError as error:
        fault = " ".join(str(getattr(error, "msg", error)).split())
        advice = "--input-format html reads loose markup"
        raise UnreadableError(f"{source.name}: not well-formed XML ({fault}); {advice}") from error
