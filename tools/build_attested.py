"""Count which nouns each metaphorical word describes in the open text, for `metaphors associations`."""

import argparse
from collections import Counter
from pathlib import Path

import numpy as np

import fastmeta
from fastmeta.metaphors.associations.attested import ENGLISH, KIND
from fastmeta.support.folders import new_folder, pack_words

# Only clear cases count, as a mapping is judged by its few commonest words.
MIN_SCORE = 0.7

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", type=Path, nargs="+")
    known, counts = set(fastmeta.load_model().nouns), Counter()
    for batch in iter(fastmeta.find_metaphors(parser.parse_args().text, min_score=MIN_SCORE)).batches:
        columns = (batch[name] for name in ("listed", "source", "frame", "predicate", "relation", "noun"))
        for is_listed, source, frame, predicate, relation, noun in zip(*columns, strict=True):
            word = predicate.removesuffix(" of") if relation == "nmod" else predicate
            if is_listed and (head := noun.rpartition(" ")[2]) in known:
                counts[(source, frame, word), head] += 1
    entries = sorted((*key, count) for key, count in counts.items() if count > 1)
    senses, nouns = ({key: at for at, key in enumerate(sorted({entry[side] for entry in entries}))} for side in (0, 1))
    rows, columns, values = np.array(
        [(senses[sense], nouns[noun], count) for sense, noun, count in entries], np.int32
    ).T
    sources, frames, words = map(pack_words, zip(*senses, strict=True))
    with new_folder(ENGLISH, KIND) as folder:
        names = {"sources": sources, "frames": frames, "words": words, "nouns": pack_words(list(nouns))}
        folder.write_compressed("counts", **names, rows=rows, columns=columns, counts=values)
        folder.facts["findings"] = int(values.sum())
