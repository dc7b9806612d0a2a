"""Traces rows of results back to a corpus, which may have moved since, and refuses one that they are not from."""

import re
from collections import defaultdict
from contextlib import closing
from unicodedata import normalize

from ..support.errors import FastmetaError
from ..support.text_files import COMPRESSED, display_name
from .reader import Corpus

# Files of the same names can hold other texts, so the first sentences from the first files are looked up.
_FILES_CHECKED, _SENTENCES_CHECKED = 5, 5
# Spreadsheets and TSV change spaces, quotation marks and what is not ASCII. They leave the rest.
_NOT_COMPARED = bytes(byte for byte in range(256) if not bytes([byte]).isalnum())
_NAMELESS = ("", display_name("-"))
_ADVICE = "give the corpus that was searched"


def _endings(name: str) -> list[str]:
    """A path, then with ever fewer of its folders. A file is the same when it is compressed."""
    name = normalize("NFC", name)
    parts = re.split(r"[/\\]", name.rpartition(".")[0] if name.lower().endswith(COMPRESSED) else name)
    return ["/".join(parts[start:]) for start in range(len(parts))]


def _holds_any(corpus: Corpus, sentences: list[bytes]) -> bool:
    """Reads only as far as the first of them."""
    with corpus.reading("Checking the corpus") as progress:
        for number in range(max(len(corpus.inputs), 1)):
            with closing(corpus.chunks(number, 0, progress)) as chunks:
                texts = (chunk.text.tobytes().translate(None, _NOT_COMPARED) for chunk in chunks)
                if any(sentence in text for text in texts for sentence in sentences):
                    return True
    return False


class Origins:
    """Call `trace` for each row, and then `check_sentences`."""

    def __init__(self, corpus: Corpus) -> None:
        self._corpus, self._inputs = corpus, {file.name: file for file in corpus.inputs}
        self._can_reread = not corpus.is_one_shot
        self._by_ending = defaultdict[str, list[str]](list)
        for name in self._inputs:
            for ending in _endings(name):
                self._by_ending[ending].append(name)
        self._files, self._claims = dict[str, str](), dict[str, str]()
        self._samples: dict[str, list[tuple[str, bytes]]] = {}

    def _file_for(self, name: str, place: str) -> str:
        """The file whose path ends most like this one. Pipes and texts in memory have no names to compare."""
        if name in self._inputs or name in _NAMELESS:
            return name
        alike = next((self._by_ending[ending] for ending in _endings(name) if ending in self._by_ending), [])
        if not alike and not (self._inputs and self._can_reread):
            return name
        if not alike:
            raise FastmetaError(f"{place}: {name} is not in the corpus; {_ADVICE}")
        if len(alike) > 1:
            raise FastmetaError(f"{place}: {name} is not in the corpus, and may be {alike[0]} or {alike[1]}; {_ADVICE}")
        return alike[0]

    def trace(self, name: str, sentence: str, place: str) -> str:
        """The corpus's name for a row's file."""
        if name not in self._files:
            self._files[name] = file = self._file_for(name, place)
            if (other := self._claims.setdefault(file, name)) != name:
                raise FastmetaError(f"{other} and {name} cannot both be {file}; {_ADVICE}")
        file = self._files[name]
        if sentence and (file in self._samples or len(self._samples) < _FILES_CHECKED):
            sample = self._samples.setdefault(file, [])
            if len(sample) < _SENTENCES_CHECKED:
                sample.append((place, sentence.encode(errors="ignore").translate(None, _NOT_COMPARED)))
        return file

    def check_sentences(self) -> None:
        """Sentences may have been edited too, so one of a file's own will do, in half of the files."""
        strangers = []
        for file, sample in self._samples.items() if self._can_reread else ():
            texts = self._corpus.replace(inputs=[self._inputs[file]]) if file in self._inputs else self._corpus
            if not _holds_any(texts, [sentence for _, sentence in sample]):
                strangers.append(f"{sample[0][0]}: its sentence is not in {texts.name}")
        if 2 * len(strangers) > len(self._samples):
            raise FastmetaError(f"{strangers[0]}; {_ADVICE}")
