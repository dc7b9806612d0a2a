"""Runs the examples in the manual."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from fastmeta.demo import TEXT

DOCS = Path(__file__).parents[1] / "docs"


@pytest.mark.skipif(os.name != "posix", reason="the examples are for a POSIX shell")
@pytest.mark.parametrize("page", ["metaphors", "idioms", "ngrams", "relations", "input", "output", "report", "api"])
def test_the_manual_s_examples_run(page, tmp_path):
    (tmp_path / "speeches").mkdir()
    shutil.copy(TEXT, tmp_path / "speeches" / "council.txt")
    environment = os.environ | {"PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])}
    examples = re.findall(r"(?ms)^```(sh|python)\n(.*?)^```", (DOCS / f"{page}.md").read_text("utf-8"))
    assert examples
    for language, code in examples:
        command = ["sh", "-ec", code] if language == "sh" else [sys.executable, "-c", code]
        result = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert result.returncode == 0, result.stderr
