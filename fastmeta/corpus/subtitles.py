"""Subtitles as running text. A sentence goes on from one cue to the next, so a record is a run of cues."""

import re
from collections.abc import Iterator
from typing import Any

from ..support.text_files import UnreadableError
from .chunks import Record
from .sources import Source

# After a silence of this many milliseconds, a new record starts even without a full stop.
_PAUSE = 3000
# Captions that roll up hold a finished line for a moment, in a cue too short to read.
_MOMENT = 50
_SENTENCE_END = re.compile(r"""(?<!\.)[.!?♪\])]["”’»]*$""")
_SPEAKER_MARKS = ("-", "–", "—", ">>", "&gt;&gt;")
_WORD_TIME = re.compile(r"<[\d:.]+>")
_CUE = re.compile(r"^.*-->.*(?:\n.+)*", re.MULTILINE)


def _cues(source: Source) -> list[Any]:
    import pysubs2

    text = re.sub(r"\r\n?", "\n", b"".join(block.content for block in source.lines()).decode())
    if text.lstrip().startswith("WEBVTT"):
        # pysubs2 would take notes and the names of cues for text, and the times of words for those of a cue.
        text = "\n\n".join(["WEBVTT", *_CUE.findall(_WORD_TIME.sub("", text))])
    try:
        return pysubs2.SSAFile.from_string(text, fps=25).events if text.strip() else []
    except (pysubs2.exceptions.Pysubs2Error, ValueError, LookupError) as error:
        raise UnreadableError(f"{source.name}: not SubRip, WebVTT or SubStation subtitles") from error


def read_subtitles(source: Source) -> Iterator[Record]:
    """A record's number and its field `start`, in seconds, are those of its first cue."""
    said: list[str] = []
    first, start, shown, latest = 1, 0, list[str](), None
    for number, cue in enumerate(_cues(source), 1):
        lines = [" ".join(line.split()) for line in cue.plaintext.splitlines() if line.strip()] if cue.is_text else []
        if not lines:
            continue
        silence = cue.start - latest.end if latest else _PAUSE
        rolls = latest and silence <= _MOMENT and (len(lines) > 1 or cue.duration <= _MOMENT or len(shown) > 1)
        repeated = max(size for size in range(len(lines) + 1) if not size or shown[-size:] == lines[:size])
        for at, line in enumerate(lines[repeated if rolls else 0 :]):
            if not said or (not at and (silence >= _PAUSE or _SENTENCE_END.search(said[-1]))):
                if said:
                    yield Record(first, "".join(said).encode(), {"start": start / 1000})
                said, first, start = [line], number, cue.start
            else:
                said += "\n\n" if line.startswith(_SPEAKER_MARKS) else " ", line
        shown, latest = lines, cue
    if said:
        yield Record(first, "".join(said).encode(), {"start": start / 1000})
