"""Rebuild data/character_classes.json. Shipping it keeps tokens the same under every Python version."""

import json
import sys
import unicodedata
from itertools import groupby

from fastmeta.data import FOLDER
from fastmeta.kernels import tokenize as kinds

BY_CHARACTER = {
    **dict.fromkeys("\n\r\x0b\x0c\x85\u2028\u2029", kinds.NEWLINE),
    **dict.fromkeys("'’‘ʼ`´′＇", kinds.APOSTROPHE),
    **dict.fromkeys('.!?:;"”“»)]…。！？', kinds.CLOSER),
    "\u200b": kinds.SPACE,
}
BY_CATEGORY = {
    "Ll": kinds.LOWER,
    **dict.fromkeys(["Lu", "Lt"], kinds.UPPER),
    **dict.fromkeys(["Lm", "Lo", "Nl"], kinds.LETTER),
    "Nd": kinds.DIGIT,
    **dict.fromkeys(["Mn", "Mc", "Me"], kinds.MARK),
    "Cf": kinds.IGNORABLE,
    **dict.fromkeys(["Zs", "Cc"], kinds.SPACE),
}


def classify(point: int) -> int:
    return BY_CHARACTER.get(chr(point), BY_CATEGORY.get(unicodedata.category(chr(point)), kinds.SYMBOL))


if __name__ == "__main__":
    runs = [(kind, len(list(run))) for kind, run in groupby(map(classify, range(sys.maxunicode + 1)))]
    table = {"unicode": unicodedata.unidata_version, "classes": [r[0] for r in runs], "runs": [r[1] for r in runs]}
    (FOLDER / "character_classes.json").write_text(json.dumps(table, separators=(",", ":")) + "\n")
