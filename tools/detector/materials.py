"""All that the teacher and the student learn from, and what is held out to check them."""

import json
from dataclasses import dataclass
from pathlib import Path

from fastmeta.metaphors.naming.lexicon import source_names
from fastmeta.support.text_files import read_lines

from .choosing import choose_text, lexicon_lessons
from .reading import Example, Reader, marked_example, vua_example
from .text import Lessons, Spellings

# Model-labelled sentences: some from the open text, and some that the model wrote.
LABELLED, WRITTEN = Path(__file__).with_name("labelled.txt.xz"), Path(__file__).with_name("written.txt")
# One in so many is held out: of VUA's texts, in the order of their names, and of the labelled sentences.
VUA_HELD_OUT, LABELLED_HELD_OUT = 6, 20


@dataclass
class Materials:
    text: Lessons
    lessons: Lessons
    tests: dict[str, Lessons]
    spellings: Spellings
    words: list[str]
    sources: list[str]


def _split_vua(path: Path, held_out: Path) -> tuple[list[Example], list[Example]]:
    """To learn from, and to check. The second part is also written out, for `metaphors evaluate --words`."""
    records = list(map(json.loads, read_lines(path)))
    held = set(sorted({record["text_id"] for record in records})[::VUA_HELD_OUT])
    taught, checked = ([each for each in records if (each["text_id"] in held) == is_held] for is_held in (False, True))
    held_out.write_text("".join(json.dumps(record) + "\n" for record in checked))
    return list(map(vua_example, taught)), list(map(vua_example, checked))


def gather_materials(vua: Path, files: list[Path], scale: float, held_out: Path) -> Materials:
    reader, (mipvu, checked) = Reader(), _split_vua(vua, held_out)
    labelled, written = (list(map(marked_example, map(str.strip, read_lines(path)))) for path in (LABELLED, WRITTEN))
    ours = reader.lessons([example for at, example in enumerate(labelled) if at % LABELLED_HELD_OUT] + written)
    tests = {"VUA": reader.lessons(checked), "labelled sentences": reader.lessons(labelled[::LABELLED_HELD_OUT])}
    text = choose_text(reader, files, ours, scale)
    # VUA is the only source of MIPVU's labels for every word, and is small beside the rest.
    lessons = Lessons.joined([reader.lessons(mipvu * 2), ours, lexicon_lessons(reader, text)])
    return Materials(text, lessons, tests, *reader.spellings(text), source_names())
